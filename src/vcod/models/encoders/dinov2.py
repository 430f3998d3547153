"""A frozen DINOv2 (Oquab et al. 2023) whose last blocks are asymmetric and carry low-rank adapters.

Written from the paper's description of the network, for weights as `transformers` saves them.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import zip_longest
from math import isqrt
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.errors import VcodError
from vcod.models.architecture import Architecture
from vcod.models.attention import asymmetric_attention
from vcod.models.encoders.base import Embedding, Memory, SparseEncoder
from vcod.models.lora import AdaptedLinear


class Block(nn.Module):
    def __init__(self, config: dict[str, Any], rank: int) -> None:
        super().__init__()
        width, hidden = config["hidden_size"], config["hidden_size"] * config["mlp_ratio"]
        linear = partial(AdaptedLinear, rank=rank) if rank else nn.Linear
        self.heads = config["num_attention_heads"]
        self.norm1 = nn.LayerNorm(width, eps=config["layer_norm_eps"])
        self.query = linear(width, width)
        self.key_value = linear(width, 2 * width)
        self.output = linear(width, width)
        self.norm2 = nn.LayerNorm(width, eps=config["layer_norm_eps"])
        self.fc1 = linear(width, hidden)
        self.fc2 = linear(hidden, width)

    def forward(self, tokens: Tensor, previous: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Return the new tokens, and this frame's keys and values."""
        normed = self.norm1(tokens)
        own = self.key_value(normed)
        tokens = tokens + self.output(asymmetric_attention(self.query(normed), own, previous, self.heads))
        return tokens + self.fc2(F.gelu(self.fc1(self.norm2(tokens)))), own

    def keys_and_values(self, tokens: Tensor) -> Tensor:
        return self.key_value(self.norm1(tokens))


def _block_weights(saved: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
    """One block's weights, with keys and values joined and each layer scale folded into its layer."""
    weights: dict[str, Tensor] = {}
    for kind in ("weight", "bias"):

        def take(name: str, scale: str | None = None, kind: str = kind) -> Tensor:
            tensor = saved[f"{prefix}{name}.{kind}"]
            if scale is None:
                return tensor
            factors = saved[f"{prefix}{scale}.lambda1"]
            return tensor * (factors[:, None] if kind == "weight" else factors)

        weights |= {
            f"norm1.{kind}": take("norm1"),
            f"query.{kind}": take("attention.attention.query"),
            f"key_value.{kind}": torch.cat(
                [take("attention.attention.key"), take("attention.attention.value")]
            ),
            f"output.{kind}": take("attention.output.dense", "layer_scale1"),
            f"norm2.{kind}": take("norm2"),
            f"fc1.{kind}": take("mlp.fc1"),
            f"fc2.{kind}": take("mlp.fc2", "layer_scale2"),
        }
    return weights


class Dinov2Encoder(SparseEncoder):
    """The levels are three of the plain blocks, the last of them included, and the final block."""

    upscale = 4

    def __init__(self, config: dict[str, Any], architecture: Architecture) -> None:
        """Its `taps` number the three blocks from 1. All blocks after the last tap are asymmetric."""
        super().__init__()
        taps, rank, depth = list(architecture.taps), architecture.adapter_rank, config["num_hidden_layers"]
        if len(taps) != 3 or taps != sorted(set(taps)) or taps[-1] >= depth:
            raise VcodError(f"taps={taps}: name three blocks, in rising order, before the last of {depth}")
        width, patch = config["hidden_size"], config["patch_size"]
        self.widths = (width,) * 4
        self.taps = taps
        self.patches = nn.Conv2d(3, width, patch, stride=patch)
        self.class_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(torch.zeros(1, 1 + (config["image_size"] // patch) ** 2, width))
        self.blocks = nn.ModuleList(Block(config, rank if index >= taps[-1] else 0) for index in range(depth))
        for name, parameter in self.named_parameters():
            parameter.requires_grad = name.endswith((".up", ".down"))

    def load_backbone(self, tensors: dict[str, Tensor]) -> None:
        weights = {
            "patches.weight": tensors["embeddings.patch_embeddings.projection.weight"],
            "patches.bias": tensors["embeddings.patch_embeddings.projection.bias"],
            "class_token": tensors["embeddings.cls_token"],
            "positions": tensors["embeddings.position_embeddings"],
        }
        for index in range(len(self.blocks)):
            block = _block_weights(tensors, f"encoder.layer.{index}.")
            weights |= {f"blocks.{index}.{name}": tensor for name, tensor in block.items()}
        self.load_state_dict(self.state_dict() | weights)

    def tokens(self, image: Tensor) -> tuple[Tensor, tuple[int, ...]]:
        """What enters the first block, class token first, and the rows and columns of its patches."""
        patches = self.patches(image)
        side = isqrt(self.positions.numel() // self.widths[0])
        trained_positions = as_map(self.positions, (side, side))
        grid = patches.shape[2:]
        patches = patches + F.interpolate(trained_positions, size=grid, mode="bicubic").to(patches.dtype)
        class_token = (self.class_token + self.positions[:, :1]).expand(image.shape[0], -1, -1)
        return torch.cat([class_token.to(patches.dtype), patches.flatten(2).transpose(1, 2)], dim=1), grid

    def embed(self, image: Tensor) -> Embedding:
        """Two finished levels, then the tokens that enter the asymmetric blocks."""
        tokens, grid = self.tokens(image)
        (*levels, tokens), _ = self._plain(tokens, ())
        return [*(as_map(level, grid) for level in levels), tokens]

    def remember(self, embedding: Embedding) -> Memory:
        return self._alone(embedding[-1], ())

    def mix(self, embedding: Embedding, previous: Memory | None) -> list[Tensor]:
        levels = self.early_levels(embedding)
        return [*levels, as_map(self._mixed(embedding[-1], previous or ()), levels[0].shape[2:])]

    def early_levels(self, embedding: Embedding) -> list[Tensor]:
        *levels, tokens = embedding
        return [*levels, as_map(tokens, levels[0].shape[2:])]

    def sparse_pass(
        self, image: Tensor, selection: Sequence[Tensor], previous: Memory, cache: Sequence[Tensor]
    ) -> tuple[list[Tensor], Memory, list[Tensor]]:
        """The cache holds each block's keys and values, and then the four levels."""
        (fresh, kept, places), (tokens, grid), plain = selection, self.tokens(image), self.taps[-1]
        context = [part.index_select(1, kept) for part in cache[:-4]]
        levels, early = self._plain(tokens.index_select(1, fresh), context[:plain])
        late = self._alone(levels[-1], context[plain:])
        levels.append(self._mixed(levels[-1], _joined(context[plain:], previous)))
        maps = [as_map(level.index_select(1, places), grid) for level in _joined(levels, cache[-4:])]
        return maps, _joined(late, context[plain:]), [*early, *late, *levels]

    def empty_state(self) -> tuple[Memory, list[Tensor]]:
        attention, level = torch.zeros(1, 0, 2 * self.widths[0]), torch.zeros(1, 0, self.widths[0])
        return [attention] * (len(self.blocks) - self.taps[-1]), [attention] * len(self.blocks) + [level] * 4

    def _plain(self, tokens: Tensor, context: Sequence[Tensor]) -> tuple[list[Tensor], list[Tensor]]:
        """The tokens at each tap, and the keys and values of each block up to the last of them."""
        stages, keys_and_values = _through(self.blocks[: self.taps[-1]], tokens, context)
        return [stages[tap] for tap in self.taps], keys_and_values

    def _alone(self, tokens: Tensor, context: Sequence[Tensor]) -> Memory:
        """The asymmetric blocks' keys and values. Nothing reads the last one's output, so it is not made."""
        stages, keys_and_values = _through(self.blocks[self.taps[-1] : -1], tokens, context[:-1])
        return [*keys_and_values, cast(Block, self.blocks[-1]).keys_and_values(stages[-1])]

    def _mixed(self, tokens: Tensor, context: Sequence[Tensor]) -> Tensor:
        return _through(self.blocks[self.taps[-1] :], tokens, context)[0][-1]


def _through(
    blocks: Iterable[nn.Module], tokens: Tensor, context: Sequence[Tensor]
) -> tuple[list[Tensor], list[Tensor]]:
    """The tokens before and after each block, and its keys and values. It attends to its `context` too."""
    stages, keys_and_values = [tokens], []
    for block, others in zip_longest(blocks, context):
        tokens, own = block(tokens, others)
        stages.append(tokens)
        keys_and_values.append(own)
    return stages, keys_and_values


def _joined(first: Sequence[Tensor], second: Sequence[Tensor]) -> list[Tensor]:
    return [torch.cat(pair, dim=1) for pair in zip(first, second, strict=True)]


def as_map(tokens: Tensor, grid: tuple[int, ...]) -> Tensor:
    """Drop the class token and lay the rest out as (batch, width, rows, columns)."""
    return tokens[:, 1:].unflatten(1, grid).permute(0, 3, 1, 2)
