"""The CPU runtime: OSCNet converted to OpenVINO once, for frames of any size, and cached on disk."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels
from vcod.models import openvino
from vcod.models.backbone import FILES, find_backbone
from vcod.models.checkpoint import Checkpoint
from vcod.models.cues import still_cues, thumbnail
from vcod.models.graph_cache import cached_graphs
from vcod.models.runtime import Steps

if TYPE_CHECKING:
    from torch import Tensor

    from vcod.models.oscnet import OSCNet


class CompiledRuntime:
    """`exact` keeps to float32 where the processor has bfloat16."""

    batch_size = 1

    def __init__(
        self, checkpoint: Checkpoint, backbone: str | Path | None = None, *, exact: bool = False
    ) -> None:
        self._request = _compile(checkpoint, backbone, "oscnet", _convert_streaming, exact)
        self._no_memory = _empty(self._request.model_inputs[2:])

    def run(self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Floats]) -> Steps:
        [frame], [cue] = frames, cues
        logits, presences, *memory = self._request.infer(
            [frame[None], cue[None], *(previous or self._no_memory)]
        ).to_tuple()
        return Steps(logits[:, 0], presences.tolist(), memory)


class Focus(NamedTuple):
    """What a glance computes and what it reuses. Token 0 is the class token, and patches follow by rows."""

    fresh: NDArray[np.int64]
    """The frame's tokens to compute."""
    kept: NDArray[np.int64]
    """The backdrop's tokens that they attend to, besides each other."""
    places: NDArray[np.int64]
    """For each of the frame's tokens, its index in the fresh ones followed by all of the backdrop's."""


class GlancingRuntime:
    """For DINOv2: can also compute just part of a frame, against the backdrop that a whole one left."""

    batch_size = 1

    def __init__(
        self, checkpoint: Checkpoint, backbone: str | Path | None = None, *, exact: bool = False
    ) -> None:
        self._request = _compile(checkpoint, backbone, "oscnet-glancing", _convert_glancing, exact)
        self._stride, state = checkpoint.architecture.stride, _empty(self._request.model_inputs[5:])
        asymmetric_blocks = (len(state) - 4 - checkpoint.architecture.taps[-1]) // 2
        self._no_memory, self._no_backdrop = state[:asymmetric_blocks], state[asymmetric_blocks:]

    def run(self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Floats]) -> Steps:
        [frame], [cue] = frames, cues
        return self.glance(frame, cue, previous, self._everything(frame), self._no_backdrop)

    def survey(self, frame: Pixels, cues: Pixels, previous: Sequence[Floats]) -> tuple[Steps, list[Floats]]:
        """A whole frame's answer, and its backdrop."""
        steps = self.run([frame], [cues], previous)
        return steps, [one.data.copy() for one in self._request.output_tensors[2 + len(steps.memory) :]]

    def glance(
        self, frame: Pixels, cues: Pixels, previous: Sequence[Floats], focus: Focus, backdrop: list[Floats]
    ) -> Steps:
        inputs = [frame[None], cues[None], *focus, *(previous or self._no_memory), *backdrop]
        # The state is tens of megabytes, so only what outlives the call is copied.
        outputs = self._request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()
        logits, presences, *memory = (one.copy() for one in outputs[: 2 + len(self._no_memory)])
        return Steps(logits[:, 0], presences.tolist(), memory)

    def _everything(self, frame: Pixels) -> Focus:
        tokens = np.arange(1 + frame.shape[0] * frame.shape[1] // self._stride**2)
        return Focus(tokens, tokens[:0], tokens)


def _compile(
    checkpoint: Checkpoint,
    backbone: str | Path | None,
    name: str,
    convert: Callable[["OSCNet"], openvino.Graph],
    exact: bool,
) -> Any:
    folder = find_backbone(str(backbone or checkpoint.architecture.backbone))
    code = sorted(Path(__file__).parent.glob("*.py"))
    made_from = [checkpoint.path, *(folder / file for file in FILES), *code]
    [graph] = cached_graphs("the detector", made_from, [name], lambda: [convert(checkpoint.load(folder))])
    return openvino.compile_for_cpu(graph, exact=exact).create_infer_request()


def _empty(ports: Sequence[Any]) -> list[Floats]:
    return [np.zeros((1, 0, port.partial_shape[2].get_length()), np.float32) for port in ports]


def _convert_streaming(network: "OSCNet") -> openvino.Graph:
    from vcod.models.streaming import StreamingStep

    step, pictures = StreamingStep(network), _example(network)
    _, _, *memory = step(*pictures)
    return openvino.convert(step, pictures + memory, list(map(_open_shape, pictures + memory)))


def _convert_glancing(network: "OSCNet") -> openvino.Graph:
    import torch

    from vcod.models.glancing import GlancingStep

    step, pictures, tokens = GlancingStep(network), _example(network), torch.arange(1 + 6 * 8)
    _, _, *state = step(*pictures, tokens, tokens[:0], tokens, *step.empty_state())
    inputs = [*pictures, tokens[:3], tokens[3:], tokens, *state]
    return openvino.convert(step, inputs, list(map(_open_shape, inputs)))


def _example(network: "OSCNet") -> list["Tensor"]:
    """A frame of six by eight patches, and its cues."""
    import torch

    frame = np.zeros((6 * network.architecture.stride, 8 * network.architecture.stride, 3), np.uint8)
    return [torch.from_numpy(array)[None] for array in (frame, still_cues(thumbnail(frame)))]


def _open_shape(example: "Tensor") -> list[int]:
    """All but the batch and the channels may vary."""
    return [-1] if example.ndim == 1 else [1, *[-1] * (example.ndim - 2), example.shape[-1]]
