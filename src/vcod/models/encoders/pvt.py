"""PVTv2 (Wang et al. 2022), asymmetric in every block: the four-stage encoder of the MSVCOD paper.

Written from the paper's description of the network. Modules are named as `transformers` saves them.
Between layers, features are (batch, rows, columns, width).
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.errors import VcodError
from vcod.models.architecture import Architecture
from vcod.models.attention import asymmetric_attention
from vcod.models.encoders.base import Embedding, Encoder, Memory
from vcod.models.layers import channels_first, channels_last, convolve


class Attention(nn.Module):
    """Keys and values come from a map shrunk by `reduction`, which keeps the fine stages affordable."""

    def __init__(self, width: int, heads: int, reduction: int, config: dict[str, Any]) -> None:
        super().__init__()
        self.heads, self.reduction = heads, reduction
        self.query, self.key, self.value = (nn.Linear(width, width, config["qkv_bias"]) for _ in range(3))
        self.proj = nn.Linear(width, width)
        if reduction > 1:
            self.spatial_reduction = nn.Conv2d(width, width, reduction, stride=reduction)
            self.layer_norm = nn.LayerNorm(width, eps=config["layer_norm_eps"])

    def forward(self, features: Tensor, previous: Tensor | None) -> tuple[Tensor, Tensor]:
        reduced = (
            self.layer_norm(convolve(self.spatial_reduction, features)) if self.reduction > 1 else features
        )
        own = torch.cat([self.key(reduced), self.value(reduced)], dim=-1).flatten(1, 2)
        attended = asymmetric_attention(self.query(features).flatten(1, 2), own, previous, self.heads)
        return self.proj(attended).reshape(features.shape), own


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.dense1 = nn.Linear(width, hidden)
        self.dwconv = nn.ModuleDict({"dwconv": nn.Conv2d(hidden, hidden, 3, padding=1, groups=hidden)})
        self.dense2 = nn.Linear(hidden, width)

    def forward(self, features: Tensor) -> Tensor:
        return self.dense2(F.gelu(convolve(self.dwconv["dwconv"], self.dense1(features))))


class Block(nn.Module):
    def __init__(self, config: dict[str, Any], stage: int) -> None:
        super().__init__()
        width = config["hidden_sizes"][stage]
        self.layer_norm_1 = nn.LayerNorm(width, eps=config["layer_norm_eps"])
        self.attention = Attention(
            width, config["num_attention_heads"][stage], config["sr_ratios"][stage], config
        )
        self.layer_norm_2 = nn.LayerNorm(width, eps=config["layer_norm_eps"])
        self.mlp = FeedForward(width, int(width * config["mlp_ratios"][stage]))

    def forward(self, features: Tensor, previous: Tensor | None) -> tuple[Tensor, Tensor]:
        attended, own = self.attention(self.layer_norm_1(features), previous)
        features = features + attended
        return features + self.mlp(self.layer_norm_2(features)), own


class Stage(nn.Module):
    def __init__(self, config: dict[str, Any], stage: int) -> None:
        super().__init__()
        inputs, width = [3, *config["hidden_sizes"]][stage : stage + 2]
        patch = config["patch_sizes"][stage]
        self.patch_embedding = nn.ModuleDict(
            {
                "proj": nn.Conv2d(inputs, width, patch, stride=config["strides"][stage], padding=patch // 2),
                "layer_norm": nn.LayerNorm(width, eps=config["layer_norm_eps"]),
            }
        )
        self.blocks = nn.ModuleList(Block(config, stage) for _ in range(config["depths"][stage]))
        self.layer_norm = nn.LayerNorm(width, eps=config["layer_norm_eps"])

    def forward(self, level: Tensor, previous: Memory) -> tuple[Tensor, Memory]:
        features = self.patch_embedding["layer_norm"](channels_last(self.patch_embedding["proj"](level)))
        memory = []
        for index, block in enumerate(self.blocks):
            features, own = block(features, previous[index] if previous else None)
            memory.append(own)
        return channels_first(self.layer_norm(features)), memory


class PvtEncoder(Encoder):
    upscale = 1

    def __init__(self, config: dict[str, Any], architecture: Architecture) -> None:
        super().__init__()
        if architecture.taps or architecture.detail_stem:
            raise VcodError("taps and detail_stem are for a plain ViT, and pvt_v2 needs neither")
        if config["linear_attention"]:
            raise VcodError("PVTv2 with linear attention is not supported: use one of B0 to B5")
        self.widths = tuple(config["hidden_sizes"])
        self.layers = nn.ModuleList(Stage(config, stage) for stage in range(4))

    def load_backbone(self, tensors: dict[str, Tensor]) -> None:
        # ImageNet checkpoints hold the encoder under `pvt_v2.`, beside a classifier.
        saved = {name.removeprefix("pvt_v2."): tensor for name, tensor in tensors.items()}
        self.load_state_dict({name: saved[f"encoder.{name}"] for name in self.state_dict()})

    def embed(self, image: Tensor) -> Embedding:
        return [image]  # Every weight is trained, so there is nothing to do ahead.

    def remember(self, embedding: Embedding) -> Memory:
        return self._encode(embedding[0], [])[1]

    def mix(self, embedding: Embedding, previous: Memory | None) -> list[Tensor]:
        return self._encode(embedding[0], previous or [])[0]

    def _encode(self, level: Tensor, previous: Memory) -> tuple[list[Tensor], Memory]:
        levels: list[Tensor] = []
        memory: Memory = []
        for stage in self.layers:
            level, own = stage(level, previous[len(memory) :])
            levels.append(level)
            memory += own
        return levels, memory
