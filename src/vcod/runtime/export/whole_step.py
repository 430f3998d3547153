"""Everything between a frame and its probability map, as one module to capture."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.models.architecture import PRESENCE_GAIN
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import CUE_CHANNELS, cue_grid
from vcod.runtime.export.resizing import as_length, as_tensor, input_cells, resize

ABSENT: dict[str, NDArray[Any]] = {
    "cues": np.zeros((1, 1, CUE_CHANNELS), np.uint8),
    "memory": np.zeros(1, np.float32),
}
"""What stands for an input that is left out. They are not empty, since some runtimes misread that."""


class WholeStep(nn.Module):
    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, frame: Tensor, cues: Tensor, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`vcod.runtime.export.onnx_file` describes each tensor."""
        network, architecture = self.network, self.network.architecture
        side = torch.where(_is_given(cues), architecture.side, architecture.still_side)
        rows, columns = input_cells(frame.shape[0], frame.shape[1], side, architecture.stride)
        height, width = rows * architecture.stride, columns * architecture.stride
        pixels = resize(frame, (height, width))
        cells = cue_grid(height, width, architecture.cue_patch_size)
        still_cues = F.pad(resize(pixels, cells), (0, CUE_CHANNELS - 3))

        embedding = network.embed(pixels[None])
        own = network.encoder.remember(embedding)
        next_memory = torch.cat([part.flatten() for part in own])
        # A frame that is its own previous frame has none.
        previous = _shaped_like(own, _given_or(memory, next_memory))
        levels = network.encoder.mix(embedding, previous)
        maps, presence = network.decode(levels, _given_or(cues.float(), still_cues)[None])

        capped = maps[0].minimum(PRESENCE_GAIN * presence)
        logits = F.interpolate(capped, scale_factor=2.0, mode="bilinear")
        probability = F.interpolate(logits.sigmoid(), frame.shape[:2], mode="bilinear")
        return probability[0, 0], presence[0].sigmoid(), next_memory


def _given_or(given: Tensor, default: Tensor) -> Tensor:
    """Without an `if`, of which the graph would keep one side. An input of the wrong size is an error."""
    both, is_given = torch.cat([given.flatten(), default.flatten()]), _is_given(given)
    middle, last = as_tensor(given.numel()), as_tensor(both.numel())
    start, end = torch.where(is_given, 0, middle), torch.where(is_given, middle, last)
    chosen = both.index_select(0, start + torch.arange(as_length(end - start)))
    return chosen.reshape(default.shape)


def _is_given(optional: Tensor) -> Tensor:
    return as_tensor(optional.shape[0]) > 1


def _shaped_like(parts: list[Tensor], flat: Tensor) -> list[Tensor]:
    shaped, start = [], 0
    for part in parts:
        # Not a slice: torch 2.9 cannot export one of a tensor whose length depends on data.
        shaped.append(flat.index_select(0, start + torch.arange(part.numel())).reshape(part.shape))
        start = start + part.numel()
    return shaped
