"""OSCNet as one step of a stream: the same module runs eagerly on any device and is compiled for the CPU."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vcod.arrays import Floats, Pixels
from vcod.models.oscnet import OSCNet


class StreamingStep(nn.Module):
    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor, cues: Tensor, *previous: Tensor) -> tuple[Tensor, ...]:
        """The prediction's logits, then the memory to pass as `previous` with the next frame."""
        embedding = self.network.embed(frame)
        outputs = self.network.decode(self.network.encoder.mix(embedding, list(previous)), cues)
        return outputs[0], *self.network.encoder.remember(embedding)


class EagerRuntime:
    def __init__(self, network: OSCNet, device: str) -> None:
        self._step, self._device = StreamingStep(network).eval().to(device), device

    @torch.inference_mode()
    def step(
        self, frame: Pixels, cues: Pixels, previous: Sequence[Tensor]
    ) -> tuple[Floats, Sequence[Tensor]]:
        inputs = [torch.from_numpy(array)[None].to(self._device) for array in (frame, cues)]
        logits, *memory = self._step(*inputs, *previous)
        return logits[0, 0].cpu().numpy(), memory
