"""The CPU runtime: OSCNet converted to OpenVINO once, for frames of any size, and cached on disk."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vcod.arrays import Floats, Pixels
from vcod.models import openvino
from vcod.models.backbone import FILES, find_backbone
from vcod.models.checkpoint import Checkpoint
from vcod.models.cues import still_cues, thumbnail
from vcod.models.graph_cache import cached_graphs
from vcod.models.runtime import Step


def _convert(checkpoint: Checkpoint, backbone: Path) -> openvino.Graph:
    import torch

    from vcod.models.streaming import StreamingStep

    step = StreamingStep(checkpoint.load(backbone))
    stride = checkpoint.architecture.stride
    frame = np.zeros((4 * stride, 5 * stride, 3), np.uint8)
    pictures = [torch.from_numpy(array)[None] for array in (frame, still_cues(thumbnail(frame)))]
    with torch.no_grad():
        _, _, *memory = step(*pictures)
    shapes = [[1, -1, -1, picture.shape[-1]] for picture in pictures] + [
        [1, -1, part.shape[-1]] for part in memory
    ]
    return openvino.convert(step, pictures + memory, shapes)


class CompiledRuntime:
    def __init__(
        self, checkpoint: Checkpoint, backbone: str | Path | None = None, *, exact: bool = False
    ) -> None:
        """`exact` keeps to float32 on a CPU that would be faster in bfloat16."""
        folder = find_backbone(str(backbone or checkpoint.architecture.backbone))
        code = sorted(Path(__file__).parent.glob("*.py"))
        made_from = [checkpoint.path, *(folder / file for file in FILES), *code]
        [graph] = cached_graphs(made_from, ["oscnet"], lambda: [_convert(checkpoint, folder)])
        model = openvino.compile_for_cpu(graph, exact=exact)
        self._request = model.create_infer_request()
        widths = [port.partial_shape[2].get_length() for port in model.inputs[2:]]
        self._no_memory = [np.zeros((1, 0, width), np.float32) for width in widths]

    def step(self, frame: Pixels, cues: Pixels, previous: Sequence[Floats]) -> Step:
        logits, presence, *memory = self._request.infer(
            [frame[None], cues[None], *(previous or self._no_memory)]
        ).to_tuple()
        return Step(logits[0, 0], presence.item(), memory)
