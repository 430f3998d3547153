"""Where the encoder looks. Most of a frame is the ground of a moment ago, moved by the camera.

Now and then it surveys a whole frame. In between it glances: it encodes the patches that matter most, and
each of the others takes the features that its ground had in the survey. The decoder always sees the whole
frame's own edges and motion.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats
from vcod.detection.views import View
from vcod.models.compiled import Focus, GlancingRuntime
from vcod.models.cues import CELLS_PER_PATCH, RELATIVE_SPEED
from vcod.models.motion import pixel_grid, warp
from vcod.models.runtime import Steps

# Errors add up with each glance, however far apart in time the frames are.
_FRAMES_PER_SURVEY = 12
# The shares of a frame's patches that a glance encodes. Beyond the most, a survey is the better buy.
_LEAST_SHARE, _MOST_SHARE = 0.15, 0.6
# Each new number of tokens costs the runtime a moment to prepare for.
_TOKENS_STEP = 32
# A patch's interest is 1 where the logit is 0, or where it moves four times as fast as is usual in its frame.
_LOGITS_PER_INTEREST, _SPEED_PER_INTEREST = 4, 64 * np.log1p(4)


@dataclass(frozen=True, eq=False)
class _Survey:
    backdrop: list[Floats]
    interest: Floats
    """For each patch. From 1, it has to be encoded."""
    shifts: Floats
    """From each patch of the latest frame to its ground in the survey: (rows, columns, x and y)."""
    frames: int = 1

    def carried_to(self, origins: Floats) -> "_Survey":
        shifts = warp(self.shifts, origins) + origins - pixel_grid(*self.interest.shape)
        return replace(self, shifts=shifts, frames=self.frames + 1)


class Gaze:
    """One clip's state, which can be saved between frames."""

    def __init__(self) -> None:
        self._last: tuple[Steps, _Survey] | None = None

    def look(self, runtime: GlancingRuntime, view: View) -> Steps:
        """Call this on every frame, in order."""
        memory: Sequence[Floats] = ()
        focus = None
        if self._last and view.motion:
            before, survey = self._last
            origins = (_by_patch(view.motion.flow) + 0.5) / CELLS_PER_PATCH - 0.5
            memory, survey = before.memory, survey.carried_to(origins)
            moving = _by_patch(view.cues[..., RELATIVE_SPEED]) / np.float32(_SPEED_PER_INTEREST)
            focus = _focus(survey, np.maximum(warp(_interest(before), origins), moving))
        if focus:
            steps = runtime.glance(view.pixels, view.cues, memory, focus, survey.backdrop)
        else:
            steps, backdrop = runtime.survey(view.pixels, view.cues, memory)
            interest = _interest(steps)
            survey = _Survey(backdrop, interest, np.zeros((*interest.shape, 2), np.float32))
        self._last = steps, survey
        return steps


def _by_patch(cells: NDArray[Any]) -> NDArray[Any]:
    scale = 1 / CELLS_PER_PATCH
    return cv2.resize(cells, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _interest(steps: Steps) -> Floats:
    [logits], side = steps.logits, CELLS_PER_PATCH // 2
    return 1 + logits.reshape(len(logits) // side, side, -1, side).max(axis=(1, 3)) / _LOGITS_PER_INTEREST


def _focus(survey: _Survey, interest: Floats) -> Focus | None:
    """None if it is time for a new survey."""
    rows, columns = interest.shape
    x, y = np.rint(pixel_grid(rows, columns) + survey.shifts).astype(np.int64).transpose(2, 0, 1)
    was_in_view = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    sources = np.where(was_in_view, y * columns + x, 0)
    # An object's features must not stay behind when it leaves, and the survey never saw the ground under it.
    wanted = np.maximum(cv2.dilate(interest, None), survey.interest.flat[sources])
    wanted = np.where(was_in_view, wanted, np.inf).ravel()
    count = max(int(np.count_nonzero(wanted >= 1)), round(_LEAST_SHARE * wanted.size))
    count += -(count + 1) % _TOKENS_STEP
    if survey.frames > _FRAMES_PER_SURVEY or count > _MOST_SHARE * wanted.size:
        return None
    fresh, tokens = np.r_[0, 1 + np.argsort(-wanted, kind="stable")[:count]], np.r_[0, 1 + sources.ravel()]
    places = len(fresh) + tokens
    places[fresh] = np.arange(len(fresh))
    return Focus(fresh, np.delete(tokens, fresh), places)
