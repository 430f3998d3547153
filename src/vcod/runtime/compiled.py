"""The CPU runtimes: OSCNet converted to OpenVINO once, for frames of any size, and cached on disk."""

import inspect
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from vcod import models
from vcod.arrays import Floats, Pixels
from vcod.models.checkpoint import Checkpoint
from vcod.models.hub import FILES, find_backbone
from vcod.runtime import openvino
from vcod.runtime.base import NetworkOutput, TokenSelection
from vcod.runtime.graph_cache import cached_graphs


class CompiledRuntime:
    """`exact` keeps to float32 where the processor has bfloat16."""

    batch_size = 1

    def __init__(
        self, checkpoint: Checkpoint, backbone: str | Path | None = None, *, exact: bool = False
    ) -> None:
        folder = find_backbone(str(backbone or checkpoint.architecture.backbone))
        code = [*sorted(Path(models.__file__).parent.rglob("*.py")), Path(__file__).with_name("steps.py")]
        if own_file := getattr(inspect.getmodule(checkpoint.encoder.build), "__file__", None):
            code.append(Path(own_file))  # That of a user's encoder.
        made_from = [checkpoint.path, *(folder / file for file in FILES), *code]
        [graph] = cached_graphs(
            "the detector", made_from, ["oscnet"], lambda: self._convert(checkpoint, folder)
        )
        self._request = openvino.compile_for_cpu(graph, exact=exact).create_infer_request()
        self._no_memory, self._no_cache = self._empty("memory"), self._empty("cache")
        self._patch_size = checkpoint.architecture.stride

    def run(
        self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Floats]
    ) -> NetworkOutput:
        [frame], [cue] = frames, cues
        return self._infer(frame[None], cue[None], *(previous or self._no_memory))

    def _infer(self, *inputs: np.ndarray) -> NetworkOutput:
        # A KV cache is tens of megabytes, so only what outlives the call is copied.
        outputs = self._request.infer(inputs, share_inputs=True, share_outputs=True).to_tuple()
        logits, presences, *memory = (one.copy() for one in outputs[: 2 + len(self._no_memory)])
        return NetworkOutput(logits[:, 0], presences.tolist(), memory)

    def _empty(self, kind: str) -> list[Floats]:
        ports = (port for port in self._request.model_inputs if port.any_name.startswith(kind))
        return [np.zeros((1, 0, port.partial_shape[2].get_length()), np.float32) for port in ports]

    def _convert(self, checkpoint: Checkpoint, backbone: Path) -> Iterator[openvino.Graph]:
        from vcod.models.oscnet.network import OSCNet
        from vcod.runtime.steps import SparseStep, StreamingStep

        kind = SparseStep if isinstance(self, CompiledSparseRuntime) else StreamingStep
        step = kind(OSCNet.from_checkpoint(checkpoint, backbone))
        example = step.example()
        # All but the batch and the channels may vary.
        shapes = [
            [-1] if one.ndim == 1 else [1, *[-1] * (one.ndim - 2), one.shape[-1]] for one in example.values()
        ]
        graph = openvino.convert(step, list(example.values()), shapes)
        for port, name in zip(graph.inputs, example, strict=True):
            port.set_names({name})
        yield graph


class CompiledSparseRuntime(CompiledRuntime):
    """A `SparseRuntime`. Its one graph makes a full pass when every token is selected."""

    def run(
        self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Floats]
    ) -> NetworkOutput:
        [frame], [cue] = frames, cues
        tokens = np.arange(1 + frame.shape[0] * frame.shape[1] // self._patch_size**2)
        return self.sparse_pass(
            frame, cue, previous, TokenSelection(tokens, tokens[:0], tokens), self._no_cache
        )

    def full_pass(
        self, frame: Pixels, cues: Pixels, previous: Sequence[Floats]
    ) -> tuple[NetworkOutput, list[Floats]]:
        output = self.run([frame], [cues], previous)
        return output, [one.data.copy() for one in self._request.output_tensors[2 + len(output.memory) :]]

    def sparse_pass(
        self,
        frame: Pixels,
        cues: Pixels,
        previous: Sequence[Floats],
        selection: TokenSelection,
        cache: list[Floats],
    ) -> NetworkOutput:
        return self._infer(frame[None], cues[None], *selection, *(previous or self._no_memory), *cache)
