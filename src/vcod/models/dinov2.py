"""A frozen DINOv2 (Oquab et al. 2023) whose last blocks are asymmetric and carry low-rank adapters.

Written from the paper's description of the network, for weights as `transformers` saves them.
"""

from functools import partial
from math import isqrt
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.models.attention import asymmetric_attention
from vcod.models.encoder import Embedding, Encoder, Memory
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


class Dinov2Encoder(Encoder):
    """The levels are three of the plain blocks, the last of them included, and the final block."""

    upscale = 4

    def __init__(self, config: dict[str, Any], taps: tuple[int, ...], rank: int) -> None:
        """`taps` numbers the three blocks from 1. All blocks after the last tap are asymmetric."""
        super().__init__()
        width, patch = config["hidden_size"], config["patch_size"]
        self.widths = (width,) * 4
        self.taps = taps
        self.patches = nn.Conv2d(3, width, patch, stride=patch)
        self.class_token = nn.Parameter(torch.zeros(1, 1, width))
        self.positions = nn.Parameter(torch.zeros(1, 1 + (config["image_size"] // patch) ** 2, width))
        self.blocks = nn.ModuleList(
            Block(config, rank if index >= taps[-1] else 0) for index in range(config["num_hidden_layers"])
        )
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
        levels = []
        for number, block in enumerate(self.blocks[: self.taps[-1]], start=1):
            tokens, _ = block(tokens)
            if number in self.taps[:-1]:
                levels.append(as_map(tokens, grid))
        return [*levels, tokens]

    def remember(self, embedding: Embedding) -> Memory:
        tokens, memory = embedding[-1], []
        *blocks, last = self.blocks[self.taps[-1] :]
        for block in blocks:
            tokens, own = block(tokens)
            memory.append(own)
        # Nothing reads the last block's output for a previous frame, so only its keys and values are made.
        return [*memory, cast(Block, last).keys_and_values(tokens)]

    def mix(self, embedding: Embedding, previous: Memory | None) -> list[Tensor]:
        levels, tokens = early_levels(embedding), embedding[-1]
        for index, block in enumerate(self.blocks[self.taps[-1] :]):
            tokens, _ = block(tokens, previous[index] if previous else None)
        return [*levels, as_map(tokens, levels[0].shape[2:])]


def early_levels(embedding: Embedding) -> list[Tensor]:
    """The three levels that come before the asymmetric blocks."""
    *levels, tokens = embedding
    return [*levels, as_map(tokens, levels[0].shape[2:])]


def as_map(tokens: Tensor, grid: tuple[int, ...]) -> Tensor:
    """Drop the class token and lay the rest out as (batch, width, rows, columns)."""
    return tokens[:, 1:].unflatten(1, grid).permute(0, 3, 1, 2)
