"""The CPU runtime: OSCNet converted to OpenVINO once, for frames of any size, and cached on disk."""

import platform
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vcod.arrays import Floats, Pixels
from vcod.files import digest_of
from vcod.models import openvino
from vcod.models.backbone import FILES, find_backbone
from vcod.models.checkpoint import Checkpoint
from vcod.models.cues import still_cues, thumbnail
from vcod.models.graph_cache import cached_graphs
from vcod.models.runtime import Precision, Steps


def ranges_file(backbone: Path) -> Path:
    """Named after the backbone's content, since ranges that were measured on another would ruin it."""
    return Path(__file__).with_name("ranges") / f"{digest_of(backbone / FILES[1])[:16]}.safetensors"


def _convert(checkpoint: Checkpoint, backbone: Path, ranges: Path | None) -> openvino.Graph:
    import torch
    from safetensors.torch import load_file

    from vcod.models.integers import use_integers
    from vcod.models.streaming import StreamingStep

    network = checkpoint.load(backbone)
    if ranges:
        use_integers(network, load_file(ranges))
    step, stride = StreamingStep(network), checkpoint.architecture.stride
    frame = np.zeros((4 * stride, 5 * stride, 3), np.uint8)
    pictures = [torch.from_numpy(array)[None] for array in (frame, still_cues(thumbnail(frame)))]
    with torch.no_grad():
        _, _, *memory = step(*pictures)
    shapes = [[1, -1, -1, picture.shape[-1]] for picture in pictures] + [
        [1, -1, part.shape[-1]] for part in memory
    ]
    graph = openvino.convert(step, pictures + memory, shapes)
    return openvino.fold_constants(graph) if ranges else graph


class CompiledRuntime:
    batch_size = 1

    def __init__(
        self, checkpoint: Checkpoint, backbone: str | Path | None = None, precision: Precision = "half"
    ) -> None:
        folder = find_backbone(str(backbone or checkpoint.architecture.backbone))
        code = sorted(Path(__file__).parent.glob("*.py"))
        made_from = [checkpoint.path, *(folder / file for file in FILES), *code]
        # Integers have been checked only on x86.
        is_rounded = precision == "integer" and platform.machine() in ("x86_64", "AMD64")
        ranges = ranges_file(folder) if is_rounded and ranges_file(folder).exists() else None
        [graph] = cached_graphs(
            [*made_from, ranges] if ranges else made_from,
            ["oscnet"],
            lambda: [_convert(checkpoint, folder, ranges)],
        )
        model = openvino.compile_for_cpu(graph, exact=precision == "full")
        self._request = model.create_infer_request()
        widths = [port.partial_shape[2].get_length() for port in model.inputs[2:]]
        self._no_memory = [np.zeros((1, 0, width), np.float32) for width in widths]

    def run(self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Floats]) -> Steps:
        [frame], [cue] = frames, cues
        logits, presences, *memory = self._request.infer(
            [frame[None], cue[None], *(previous or self._no_memory)]
        ).to_tuple()
        return Steps(logits[:, 0], presences.tolist(), memory)
