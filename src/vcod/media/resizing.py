"""Resizing pictures, masks and maps."""

from typing import Any

import cv2
from numpy.typing import NDArray


def resize(picture: NDArray[Any], size: tuple[float, ...], *, linear: bool = False) -> NDArray[Any]:
    """To (height, width): by area when it shrinks, against aliasing, and otherwise bicubic.

    Args:
        linear: For masks and probabilities, which a cubic's overshoot would take out of their range.
    """
    height, width = map(int, size)
    shrinks = height * width < picture.shape[0] * picture.shape[1]
    enlarging = cv2.INTER_LINEAR if linear else cv2.INTER_CUBIC
    return cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if shrinks else enlarging)
