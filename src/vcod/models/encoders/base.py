"""What OSCNet asks of an encoder."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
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

    def early_levels(self, embedding: Embedding) -> list[Tensor]:
        """The three finest levels. A frozen encoder can usually give them without any work."""
        return self.mix(embedding, None)[:-1]


class SparseEncoder(Encoder):
    """Can also encode only some of a frame's tokens, with those of an earlier frame for the others."""

    @abstractmethod
    def sparse_pass(
        self, image: Tensor, selection: Sequence[Tensor], previous: Memory, cache: Sequence[Tensor]
    ) -> tuple[list[Tensor], Memory, list[Tensor]]:
        """One frame's levels, its memory, and a KV cache that covers the selected tokens.

        Args:
            selection: The three arrays of a `TokenSelection`.
            cache: From a pass with every token selected. Each part is (1, tokens, width).
        """

    @abstractmethod
    def empty_state(self) -> tuple[Memory, list[Tensor]]:
        """A memory and a cache of no tokens."""
