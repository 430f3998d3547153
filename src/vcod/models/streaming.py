"""OSCNet on a stream of frames: the same module runs eagerly on any device and is compiled for the CPU."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from vcod.arrays import Pixels
from vcod.models.devices import using
from vcod.models.oscnet import OSCNet
from vcod.models.runtime import Steps


class StreamingStep(nn.Module):
    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, frames: Tensor, cues: Tensor, *previous: Tensor) -> tuple[Tensor, ...]:
        """For consecutive frames: their logits, their presence logits, then the next call's `previous`."""
        embedding = self.network.embed(frames)
        memory, earlier = self.network.encoder.remember(embedding), list(previous)
        if frames.shape[0] > 1:
            # Each frame attends to the one before it. Attending to oneself twice is attending to no other.
            firsts = earlier or [part[:1] for part in memory]
            earlier = [torch.cat([first, part[:-1]]) for first, part in zip(firsts, memory, strict=True)]
            memory = [part[-1:] for part in memory]
        outputs = self.network.decode(self.network.encoder.mix(embedding, earlier), cues)
        return outputs.maps[0], outputs.presence, *memory


class EagerRuntime:
    """`half` computes in bfloat16."""

    batch_size = 8

    def __init__(self, network: OSCNet, device: str, *, half: bool = False) -> None:
        self._device, self._half = device, half
        with using(device):
            self._step = StreamingStep(network).eval().to(device)

    @torch.inference_mode()
    def run(self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Tensor]) -> Steps:
        device = self._device
        with using(device), torch.autocast(torch.device(device).type, torch.bfloat16, enabled=self._half):
            inputs = [torch.from_numpy(np.stack(arrays)).to(device) for arrays in (frames, cues)]
            logits, presences, *memory = self._step(*inputs, *previous)
            return Steps(logits[:, 0].float().cpu().numpy(), presences.tolist(), memory)
