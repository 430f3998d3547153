"""OSCNet on some of a frame's patches. An earlier frame's tokens stand in for the others."""

from typing import cast

import torch
from torch import Tensor, nn

from vcod.models.dinov2 import Block, Dinov2Encoder, as_map
from vcod.models.oscnet import OSCNet


class GlancingStep(nn.Module):
    """With every token fresh and none kept, this is `StreamingStep` on one frame."""

    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, frame: Tensor, cues: Tensor, fresh: Tensor, kept: Tensor, places: Tensor, *state: Tensor
    ) -> tuple[Tensor, ...]:
        """The logits, the presence logit, and a state. Its backdrop covers the fresh tokens alone.

        Args:
            fresh, kept, places: As in `Focus`.
            state: The memory of the frame before, and then the backdrop: keys and values for each block,
                and the four levels. Each is (1, tokens, width).
        """
        encoder = cast(Dinov2Encoder, self.network.encoder)
        frozen, asymmetric = encoder.blocks[: encoder.taps[-1]], encoder.blocks[encoder.taps[-1] :]
        previous, earlier_levels = state[: len(asymmetric)], state[-4:]
        context = iter([part.index_select(1, kept) for part in state[len(asymmetric) : -4]])
        tokens, grid = encoder.tokens(self.network.normalised(frame))
        tokens = tokens.index_select(1, fresh)

        keys_and_values, levels, memory = [], [], []
        for number, block in enumerate(frozen, start=1):
            tokens, own = block(tokens, next(context))
            keys_and_values.append(own)
            if number in encoder.taps:
                levels.append(tokens)
        alone = tokens
        for block, around, before in zip(asymmetric, context, previous, strict=True):
            if block is asymmetric[-1]:
                own = cast(Block, block).keys_and_values(alone)
            else:
                alone, own = block(alone, around)
            keys_and_values.append(own)
            memory.append(torch.cat([own, around], dim=1))
            tokens, _ = block(tokens, torch.cat([around, before], dim=1))
        levels.append(tokens)

        maps = [
            as_map(torch.cat([new, old], dim=1).index_select(1, places), grid)
            for new, old in zip(levels, earlier_levels, strict=True)
        ]
        outputs = self.network.decode(maps, cues)
        return outputs.maps[0], outputs.presence, *memory, *keys_and_values, *levels

    def empty_state(self) -> list[Tensor]:
        encoder = cast(Dinov2Encoder, self.network.encoder)
        width, attentions = encoder.widths[0], 2 * len(encoder.blocks) - encoder.taps[-1]
        return [torch.zeros(1, 0, size) for size in [2 * width] * attentions + [width] * 4]
