"""Choosing where a network runs."""

import re
import sys
from pathlib import Path

from vcod.errors import VcodError


def choose_device(name: str) -> str:
    """Check a device's name, or for `auto` pick a GPU if torch finds one and the CPU if not."""
    if not re.fullmatch(r"auto|cpu|mps|cuda(:\d+)?", name):
        raise VcodError(f"unknown device {name!r}: use auto, cpu, cuda, cuda:N or mps")
    if name == "cpu" or (name == "auto" and not _may_have_gpu()):
        return "cpu"

    import torch

    found = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    found += ["mps"] * torch.backends.mps.is_available() + ["cpu"]
    device = {"auto": found[0], "cuda": "cuda:0"}.get(name, name)
    if device not in found:
        raise VcodError(f"the device {name} is not available: torch finds {', '.join(found)}")
    return device


def has_bfloat16(gpu: str) -> bool:
    """Whether a GPU has instructions for it, as NVIDIA's do since 2020."""
    import torch

    return gpu.startswith("cuda") and torch.cuda.get_device_capability(gpu)[0] >= 8


def _may_have_gpu() -> bool:
    """Importing torch only to ask takes seconds, and on Linux a GPU's driver shows in /dev."""
    return sys.platform != "linux" or any(Path("/dev", node).exists() for node in ("nvidiactl", "dxg", "kfd"))
