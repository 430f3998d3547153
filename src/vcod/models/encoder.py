"""What OSCNet asks of an encoder."""

from abc import ABC, abstractmethod
from typing import TypeAlias

from torch import Tensor, nn

Embedding: TypeAlias = list[Tensor]
"""The work on one frame that involves neither another frame nor a trained weight."""

Memory: TypeAlias = list[Tensor]
"""A frame's keys and values in each asymmetric block: all that the next frame needs of it."""


class Encoder(nn.Module, ABC):
    """Turns two frames into four feature levels, in three steps so that each can be reused."""

    widths: tuple[int, ...]
    """Channels of each level, finest first."""
    upscale: int
    """How much finer than the finest level the prediction should be."""

    @abstractmethod
    def embed(self, image: Tensor) -> Embedding:
        """`image` is (batch, 3, height, width), normalised."""

    @abstractmethod
    def remember(self, embedding: Embedding) -> Memory:
        """Encode a frame on its own, to serve as the previous frame."""

    @abstractmethod
    def mix(self, embedding: Embedding, previous: Memory | None) -> list[Tensor]:
        """The current frame's levels, finest first, each (batch, channels, rows, columns)."""

    @abstractmethod
    def load_backbone(self, tensors: dict[str, Tensor]) -> None:
        """Take pretrained weights, named as `transformers` saves them."""
