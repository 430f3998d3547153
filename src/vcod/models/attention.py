"""Asymmetric attention, which makes one stream of two frames (section 4.1 of the MSVCOD paper)."""

import torch
from torch import Tensor
from torch.nn import functional as F


def split_heads(tokens: Tensor, heads: int) -> Tensor:
    """(batch, tokens, width) to (batch, heads, tokens, width / heads)."""
    return tokens.unflatten(-1, (heads, -1)).transpose(1, 2)


def asymmetric_attention(query: Tensor, own: Tensor, previous: Tensor | None, heads: int) -> Tensor:
    """Attend to a frame's own tokens and, under the same softmax, to the previous frame's.

    The previous frame is itself encoded with `previous=None`, so nothing flows back in time. Repeating
    every key leaves a softmax-weighted mean unchanged, so `None` also equals feeding one image twice.

    Args:
        query: (batch, tokens, width).
        own, previous: keys and values side by side, (batch, any number of tokens, 2 * width).
    """
    context = own if previous is None else torch.cat([own, previous], dim=1)
    key, value = context.chunk(2, dim=-1)
    attended = F.scaled_dot_product_attention(
        split_heads(query, heads), split_heads(key, heads), split_heads(value, heads)
    )
    return attended.transpose(1, 2).flatten(2)
