"""SAM 2.1's networks as functions of arrays: compiled on the CPU, and eager on a GPU."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from vcod.errors import VcodError
from vcod.models import sam2
from vcod.models.hub import FILES, find_backbone
from vcod.runtime.devices import choose_device, has_bfloat16, using

Network = Callable[..., Sequence[NDArray[Any]]]

MODELS = {name: f"facebook/sam2.1-hiera-{name}" for name in ("tiny", "small", "base-plus", "large")}
# The encoder attends in tiles of 224 pixels, so at this size it computes no padding.
DEFAULT_SIZE = 448
# This network is small, and bfloat16 would round the place of a click to several pixels.
_EXACT = "mask_decoder"


class Networks(NamedTuple):
    """Pictures are S pixels square, and T is (S/16)². Arrays are float32 unless they count something."""

    image_encoder: Network
    """RGB uint8 (S, S, 3) → features at strides 4, 8 and 16: `fine`, `middle` and `coarse`."""
    memory_attention: Network
    """`coarse`, memories (M, T, 64), their slots (M), pointers (P, 256), their ages (P) → a new `coarse`.

    Slot 0 is the latest memory, 5 the sixth latest, and 6 a prompted frame. An age of 1 is 15 frames.
    """
    mask_decoder: Network
    """The features, points (N, 2), labels (N), a mask input (S/4, S/4), switches (2) → four masks.

    Points are x and y from 0 to 1. Labels are -1 padding, 0 background, 1 object, 2 and 3 a box's corners.
    The switches say that the mask input counts, and that `coarse` is to be marked as having no memory.
    Gives logits (4, S/4, S/4), predicted IoUs (4), pointers (4, 256), and the chance of presence (1).
    The first answer is trained for unambiguous prompts, and the others for single clicks and tracking.
    """
    memory_encoder: Network
    """`coarse` and the object's mask (S, S) → a memory (T, 64), and the mask input for its pointer."""


def open_networks(model: str | Path = "tiny", size: int = DEFAULT_SIZE, device: str = "auto") -> Networks:
    """`model` is one of `MODELS`, a name on the hub, or a folder."""
    if size % 32 or not 128 <= size <= 1024:
        raise VcodError(f"the size must be a multiple of 32 from 128 to 1024, not {size}")
    device = choose_device(device)
    folder = find_backbone(MODELS.get(str(model), str(model)))
    if device == "cpu":
        return compiled_networks(folder, size)
    return eager_networks(folder, size, device, half=has_bfloat16(device))


def compiled_networks(folder: Path, size: int) -> Networks:
    from vcod.runtime import openvino
    from vcod.runtime.graph_cache import cached_graphs

    def convert() -> Iterator[openvino.Graph]:
        from vcod.models.sam2.networks import load_networks, quietly

        for part in load_networks(folder, size):
            shapes = [[-1 if varies else len(example), *example.shape[1:]] for example, varies in part.inputs]
            with quietly():
                graph = openvino.convert(part, [example for example, _ in part.inputs], shapes)
            yield graph

    def run(request: Any, *arrays: NDArray[Any]) -> Sequence[NDArray[Any]]:
        return request.infer(arrays).to_tuple()

    made_from = [*(folder / file for file in FILES), Path(sam2.__file__).with_name("networks.py")]
    graphs = cached_graphs(
        "the tracker", made_from, [f"sam2-{size}-{name}" for name in Networks._fields], convert
    )
    models = (
        openvino.compile_for_cpu(graph, exact=name == _EXACT)
        for name, graph in zip(Networks._fields, graphs, strict=True)
    )
    return Networks(*(partial(run, model.create_infer_request()) for model in models))


def eager_networks(folder: Path, size: int, device: str, *, half: bool = False) -> Networks:
    """`half` computes in bfloat16."""
    import torch

    from vcod.models.sam2.networks import load_networks

    @torch.inference_mode()
    def run(name: str, part: torch.nn.Module, *arrays: NDArray[Any]) -> Sequence[NDArray[Any]]:
        is_half = half and name != _EXACT
        with using(device), torch.autocast(torch.device(device).type, torch.bfloat16, enabled=is_half):
            outputs = part(*(torch.from_numpy(array).to(device) for array in arrays))
            return [output.float().cpu().numpy() for output in outputs]

    parts = zip(Networks._fields, load_networks(folder, size), strict=True)
    with using(device):
        return Networks(*(partial(run, name, part.to(device)) for name, part in parts))
