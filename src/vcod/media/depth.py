"""Scaling deep and thermal pictures to 8 bits. Their values seldom fill the range of their type."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Pixels


class Levels(NamedTuple):
    """The stored values that are shown as black and as white."""

    black: float
    white: float


def levels_of(pictures: Iterable[NDArray[Any]]) -> Levels | None:
    """What spans all the pictures, each (height, width) or (height, width, 3). None if there are none.

    Values that fill over half of their type's range, or none of it, keep that range: 0 to 65535, or 0 to 1.
    """
    low, high, nominal = np.inf, -np.inf, None
    for picture in pictures:
        nominal = Levels(0, 1 if picture.dtype.kind == "f" else 65535)
        if (values := _measurements(picture)).size:
            low, high = min(low, float(values.min())), max(high, float(values.max()))
    if nominal is None or high <= low or (low >= 0 and low + nominal.white / 2 < high <= nominal.white):
        return nominal
    return Levels(low, high)


def to_8_bits(picture: NDArray[Any], levels: Levels) -> Pixels:
    """(height, width, 3) RGB. Pixels without a value are black."""
    shares = (picture.astype(np.float32) - levels.black) / (levels.white - levels.black)
    pixels = cv2.convertScaleAbs(np.nan_to_num(shares).clip(0, 1), alpha=255)
    return pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB)


def _measurements(picture: NDArray[Any]) -> NDArray[np.float32]:
    """The values, without those of lone stuck pixels and of margins that hold no data."""
    values = cv2.medianBlur(np.nan_to_num(picture.astype(np.float32), nan=-np.inf, neginf=-np.inf), 3)
    values = values[np.isfinite(values)]
    # Such a margin is filled with 0 or -9999, far below the scene.
    if values.size and (fill := values.min()) <= 0:
        scene = values[values > fill]
        if 2 * scene.size > values.size and scene.min() - fill > np.ptp(scene) > 0:
            return scene
    return values
