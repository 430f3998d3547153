"""One step of OSCNet along a stream, as modules that take and return only tensors, so that they compile."""

import math
from typing import cast

import torch
from torch import Tensor, nn

from vcod.models.encoders.base import SparseEncoder
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import CUE_CHANNELS, cue_grid

_EXAMPLE_PATCHES = (6, 8)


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

    def example(self) -> dict[str, Tensor]:
        """Inputs by name, in order."""
        pictures = _example_pictures(self.network)
        return pictures | _numbered("memory", self(*pictures.values())[2:])


class SparseStep(nn.Module):
    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network
        self._no_memory, self._no_cache = cast(SparseEncoder, network.encoder).empty_state()

    def forward(
        self, frame: Tensor, cues: Tensor, fresh: Tensor, kept: Tensor, places: Tensor, *state: Tensor
    ) -> tuple[Tensor, ...]:
        """For one frame: its logits, its presence logit, then its `state`: a memory and a KV cache."""
        network, parts = self.network, len(self._no_memory)
        levels, memory, cache = cast(SparseEncoder, network.encoder).sparse_pass(
            network.normalised(frame), (fresh, kept, places), list(state[:parts]), state[parts:]
        )
        outputs = network.decode(levels, cues)
        return outputs.maps[0], outputs.presence, *memory, *cache

    def example(self) -> dict[str, Tensor]:
        """Inputs by name, in order."""
        pictures, tokens = _example_pictures(self.network), torch.arange(1 + math.prod(_EXAMPLE_PATCHES))
        state = self(*pictures.values(), tokens, tokens[:0], tokens, *self._no_memory, *self._no_cache)[2:]
        selection, parts = {"fresh": tokens[:3], "kept": tokens[3:], "places": tokens}, len(self._no_memory)
        return pictures | selection | _numbered("memory", state[:parts]) | _numbered("cache", state[parts:])


def _example_pictures(network: OSCNet) -> dict[str, Tensor]:
    size = [count * network.architecture.stride for count in _EXAMPLE_PATCHES]
    cells = cue_grid(size[0], size[1], network.architecture.cue_patch_size)
    return {"frame": torch.zeros(1, *size, 3).byte(), "cues": torch.zeros(1, *cells, CUE_CHANNELS).byte()}


def _numbered(name: str, parts: tuple[Tensor, ...]) -> dict[str, Tensor]:
    return {f"{name}_{number}": part for number, part in enumerate(parts)}
