"""Which frames of a video are looked at: the first at or after each tick of a clock."""

import math
from numbers import Real
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from vcod.errors import VcodError

# Containers round times to the millisecond. The little more is for floating point.
_TOLERANCE_SECONDS = 0.001 + 1e-9


def check_fps(fps: float | None) -> None:
    if fps is not None and not (isinstance(fps, Real) and 0 < fps < math.inf):
        raise VcodError(f"the sampling rate must be 'all', or above 0 frames a second, not {fps!r}")


def rate_of(fps: float | Literal["all"]) -> float | None:
    """A user's choice as frames a second, or None for every frame."""
    if fps == "all":
        return None
    check_fps(fps)
    return fps and float(fps)


def last_tick(time_seconds: float | NDArray[np.float64], fps: float) -> NDArray[np.float64]:
    """The last tick that each time has reached. A frame is sampled if the one before had not reached it."""
    return np.floor((time_seconds + _TOLERANCE_SECONDS) * fps)
