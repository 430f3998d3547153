"""Choosing where a network runs, and the rules of each device."""

import logging
import re
import sys
import threading
import warnings
from contextlib import AbstractContextManager, nullcontext
from functools import cache
from pathlib import Path

from vcod.errors import VcodError

logger = logging.getLogger(__name__)

# Before it, attention on MPS is wrong where keys and values differ in width, as SAM 2's do.
_FIRST_TORCH_FOR_MPS = "2.12"
# Wide enough for TensorFloat-32, which NVIDIA's convolutions use by default.
_PROBE_TOLERANCE = 0.02
_ONE_THREAD = threading.RLock()


def check_device_name(name: str) -> None:
    if not (isinstance(name, str) and re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name)):
        raise VcodError(f"unknown device {name!r}: use auto, cpu, cuda, cuda:N or mps")


def choose_device(name: str) -> str:
    """A torch device that runs and agrees with the CPU. `auto` is the first such CUDA GPU, or the CPU."""
    check_device_name(name)
    if name == "cpu":
        return name
    if name == "auto":
        return _best_device() if _may_have_cuda() else "cpu"

    import torch

    found = [*_cuda_devices(), *["mps"] * torch.backends.mps.is_available(), "cpu"]
    device = "cuda:0" if name == "cuda" else name
    if device not in found:
        raise VcodError(f"the device {name} is not available: torch finds {', '.join(found)}")
    if device == "mps" and torch.__version__ < _FIRST_TORCH_FOR_MPS:
        raise VcodError(
            f"mps gives wrong masks with torch {torch.__version__}: upgrade to {_FIRST_TORCH_FOR_MPS}"
        )
    if fault := _fault_of(device):
        raise VcodError(f"the device {name} cannot be used: {fault}")
    return device


def is_thread_safe(device: str) -> bool:
    """Whether several threads may use it at once. On MPS, torch then aborts the process."""
    return not device.startswith("mps")


def using(device: str) -> AbstractContextManager[object]:
    """Hold this around work on a device that other threads may use too."""
    return nullcontext() if is_thread_safe(device) else _ONE_THREAD


def has_bfloat16(gpu: str) -> bool:
    """Whether a GPU has instructions for it, as NVIDIA's do since 2020."""
    import torch

    return gpu.startswith("cuda") and torch.cuda.get_device_capability(gpu)[0] >= 8


def _may_have_cuda() -> bool:
    """Importing torch only to ask takes seconds, and on Linux a GPU's driver shows in /dev."""
    if sys.platform == "linux":
        return any(Path("/dev", node).exists() for node in ("nvidiactl", "dxg", "kfd"))
    return sys.platform != "darwin"


def _cuda_devices() -> list[str]:
    """Those that the driver lists, whether or not torch can use them."""
    import torch

    return [f"cuda:{index}" for index in range(torch.cuda.device_count())]


@cache
def _best_device() -> str:
    for device in _cuda_devices():
        if not (fault := _fault_of(device)):
            return device
        logger.warning("%s is not used: %s", device, fault)
    return "cpu"


@cache
def _fault_of(device: str) -> str | None:
    """Why the device cannot be trusted, in one line, or None."""
    try:
        with using(device), warnings.catch_warnings(action="ignore"):  # They repeat the error at length.
            actual = _probe(device)
    except Exception as error:  # Drivers fail in many ways, with no common class.
        return f"torch cannot run on it ({str(error).strip().partition(chr(10))[0] or type(error).__name__})"
    gaps = (abs(one - other) for one, other in zip(actual, _probe("cpu"), strict=True))
    return None if all(gap < _PROBE_TOLERANCE for gap in gaps) else "its results differ from the CPU's"


def _probe(device: str) -> list[float]:
    """The kinds of layer that the networks are made of, on a few fixed numbers."""
    import torch
    from torch.nn import functional as F

    random = torch.Generator().manual_seed(0)
    image, kernel = (
        torch.randn(shape, generator=random).to(device) for shape in [(1, 3, 16, 16), (32, 3, 4, 4)]
    )
    tokens = F.layer_norm(F.conv2d(image, kernel, stride=4).flatten(2).mT, [32])[None]
    attended = F.scaled_dot_product_attention(tokens, tokens, tokens[..., :8].contiguous())
    return F.interpolate(F.gelu(attended), scale_factor=2, mode="bilinear").flatten().tolist()
