"""What detection asks of a network, wherever it runs."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels


class NetworkOutput(NamedTuple):
    logits: Floats
    """Where the object is, if there is one: (frames, rows, columns), at about a quarter of their size."""
    presences: list[float]
    """For each frame, the logit of there being an object."""
    memory: Sequence[Any]
    """The next call's `previous`. It depends on the last frame alone."""


class Runtime(Protocol):
    batch_size: int

    def run(self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Any]) -> NetworkOutput:
        """Up to `batch_size` consecutive frames of a scene. `previous` is empty at the scene's start."""


class TokenSelection(NamedTuple):
    """What a sparse pass computes and reuses. Token 0 is the class token, and patches follow by rows."""

    fresh: NDArray[np.int64]
    """The frame's tokens to compute."""
    kept: NDArray[np.int64]
    """The cached tokens that they attend to, besides each other."""
    places: NDArray[np.int64]
    """For each of the frame's tokens, its index in the fresh ones followed by all the cached ones."""


@runtime_checkable
class SparseRuntime(Runtime, Protocol):
    """Can also encode just part of a frame, against the KV cache of a full pass over an earlier one."""

    def full_pass(
        self, frame: Pixels, cues: Pixels, previous: Sequence[Floats]
    ) -> tuple[NetworkOutput, list[Floats]]:
        """One frame's output, and its KV cache."""

    def sparse_pass(
        self,
        frame: Pixels,
        cues: Pixels,
        previous: Sequence[Floats],
        selection: TokenSelection,
        cache: list[Floats],
    ) -> NetworkOutput: ...
