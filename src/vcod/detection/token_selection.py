"""Which tokens the encoder computes. Most of a frame is the ground of a moment ago, moved by the camera.

Now and then it makes a full pass, and keeps a KV cache. In between it makes sparse passes: it encodes the
patches that matter most, and each of the others takes the features that its ground has in the cache. The
decoder always sees the whole frame's own edges and motion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats
from vcod.detection.preprocess import PreparedFrame
from vcod.motion.cues import CELLS_PER_PATCH, RELATIVE_SPEED
from vcod.motion.flow import pixel_grid, warp
from vcod.runtime.base import NetworkOutput, SparseRuntime, TokenSelection

# Errors add up with each sparse pass, however far apart in time the frames are.
_FRAMES_PER_FULL_PASS = 12
# The shares of a frame's patches that a sparse pass encodes. Beyond the most, a full one is better.
_LEAST_SHARE, _MOST_SHARE = 0.15, 0.6
# Each new number of tokens costs the runtime a moment to prepare for.
_TOKENS_STEP = 32
# A patch's interest is 1 where the logit is 0, or where it moves four times as fast as is usual in its frame.
_LOGITS_PER_INTEREST, _SPEED_PER_INTEREST = 4, 64 * np.log1p(4)


@dataclass(frozen=True, eq=False)
class _Cache:
    tokens: list[Floats]
    interest: Floats
    """For each patch. From 1, it has to be encoded."""
    shifts: Floats
    """From each patch of the latest frame to its ground in the full pass: (rows, columns, x and y)."""
    frames: int = 1

    def carried_to(self, origins: Floats) -> "_Cache":
        shifts = warp(self.shifts, origins) + origins - pixel_grid(*self.interest.shape)
        return replace(self, shifts=shifts, frames=self.frames + 1)


class TokenSelector:
    """One clip's state, which can be saved between frames."""

    def __init__(self) -> None:
        self._last: tuple[NetworkOutput, _Cache] | None = None

    def run(self, runtime: SparseRuntime, frame: PreparedFrame) -> NetworkOutput:
        """The output of a full or a sparse pass. Call this on every frame, in order."""
        memory: Sequence[Floats] = ()
        selection = None
        if self._last and frame.motion:
            before, cache = self._last
            origins = (_by_patch(frame.motion.flow) + 0.5) / CELLS_PER_PATCH - 0.5
            memory, cache = before.memory, cache.carried_to(origins)
            moving = _by_patch(frame.cues[..., RELATIVE_SPEED]) / np.float32(_SPEED_PER_INTEREST)
            selection = _selection(cache, np.maximum(warp(_interest(before), origins), moving))
        if selection:
            output = runtime.sparse_pass(frame.pixels, frame.cues, memory, selection, cache.tokens)
        else:
            output, tokens = runtime.full_pass(frame.pixels, frame.cues, memory)
            interest = _interest(output)
            cache = _Cache(tokens, interest, np.zeros((*interest.shape, 2), np.float32))
        self._last = output, cache
        return output


def _by_patch(cells: NDArray[Any]) -> NDArray[Any]:
    scale = 1 / CELLS_PER_PATCH
    return cv2.resize(cells, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _interest(output: NetworkOutput) -> Floats:
    [logits], side = output.logits, CELLS_PER_PATCH // 2
    return 1 + logits.reshape(len(logits) // side, side, -1, side).max(axis=(1, 3)) / _LOGITS_PER_INTEREST


def _selection(cache: _Cache, interest: Floats) -> TokenSelection | None:
    """None if it is time for a full pass."""
    rows, columns = interest.shape
    x, y = np.rint(pixel_grid(rows, columns) + cache.shifts).astype(np.int64).transpose(2, 0, 1)
    was_in_view = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    sources = np.where(was_in_view, y * columns + x, 0)
    # An object's features must not stay behind when it leaves, and the cache never saw the ground under it.
    wanted = np.maximum(cv2.dilate(interest, None), cache.interest.flat[sources])
    wanted = np.where(was_in_view, wanted, np.inf).ravel()
    count = max(int(np.count_nonzero(wanted >= 1)), round(_LEAST_SHARE * wanted.size))
    count += -(count + 1) % _TOKENS_STEP
    if cache.frames > _FRAMES_PER_FULL_PASS or count > _MOST_SHARE * wanted.size:
        return None
    fresh, tokens = np.r_[0, 1 + np.argsort(-wanted, kind="stable")[:count]], np.r_[0, 1 + sources.ravel()]
    places = len(fresh) + tokens
    places[fresh] = np.arange(len(fresh))
    return TokenSelection(fresh, np.delete(tokens, fresh), places)
