"""OSCNet as one step of a stream: the same module runs eagerly on any device and is compiled for the CPU."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from vcod.arrays import Pixels
from vcod.models.oscnet import OSCNet
from vcod.models.runtime import Step


class StreamingStep(nn.Module):
    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor, cues: Tensor, *previous: Tensor) -> tuple[Tensor, ...]:
        """The prediction's logits, the presence logit, then the next frame's `previous`."""
        embedding = self.network.embed(frame)
        outputs = self.network.decode(self.network.encoder.mix(embedding, list(previous)), cues)
        return outputs.maps[0], outputs.presence, *self.network.encoder.remember(embedding)


class EagerRuntime:
    def __init__(self, network: OSCNet, device: str) -> None:
        self._step, self._device = StreamingStep(network).eval().to(device), device

    @torch.inference_mode()
    def step(self, frame: Pixels, cues: Pixels, previous: Sequence[Tensor]) -> Step:
        inputs = [torch.from_numpy(array)[None].to(self._device) for array in (frame, cues)]
        logits, presence, *memory = self._step(*inputs, *previous)
        return Step(logits[0, 0].cpu().numpy(), presence.item(), memory)
