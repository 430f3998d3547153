"""The runtime for GPUs: OSCNet in torch, on batches of consecutive frames."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from vcod.arrays import Pixels
from vcod.models.oscnet.network import OSCNet
from vcod.runtime.base import NetworkOutput
from vcod.runtime.devices import using
from vcod.runtime.steps import StreamingStep


class EagerRuntime:
    """`half` computes in bfloat16."""

    batch_size = 8

    def __init__(self, network: OSCNet, device: str, *, half: bool = False) -> None:
        self._device, self._half = device, half
        with using(device):
            self._step = StreamingStep(network).eval().to(device)

    @torch.inference_mode()
    def run(
        self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Tensor]
    ) -> NetworkOutput:
        device = self._device
        with using(device), torch.autocast(torch.device(device).type, torch.bfloat16, enabled=self._half):
            inputs = [torch.from_numpy(np.stack(arrays)).to(device) for arrays in (frames, cues)]
            logits, presences, *memory = self._step(*inputs, *previous)
            return NetworkOutput(logits[:, 0].float().cpu().numpy(), presences.tolist(), memory)
