"""Which part of a frame the model sees. A small object gets a close look for the price of a small picture."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
from numpy.typing import NDArray

from vcod.masks.boxes import Box

# A window's side, in lengths of its object.
CONTEXT = 3.0
# And its least, as a share of the frame's long side: a moving camera displaces small objects as far as large.
LEAST_SHARE = 0.25
# Sides and corners keep to a coarse grid, so that objects in about the same place share image features.
_SIDES_PER_DOUBLING = 3
_PLACES_PER_SIDE = 8


def whole(shape: tuple[int, ...]) -> Box:
    return Box(0, 0, shape[1], shape[0])


def length(box: Box) -> float:
    return max(box.width, box.height)


def enclosing(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(
        *((x, y, x + width, y + height) for x, y, width, height in boxes), strict=True
    )
    return Box(min(left), min(top), max(right) - min(left), max(bottom) - min(top))


def window_around(box: Box, shape: tuple[int, ...], least_length: float = 0) -> Box:
    """A square in whole pixels that holds `box` and its surroundings, cut to the frame if that is smaller."""
    long_side = max(shape[:2])
    share = max(CONTEXT * max(length(box), least_length) / long_side, LEAST_SHARE)
    side = long_side * 2 ** (round(math.log2(share) * _SIDES_PER_DOUBLING) / _SIDES_PER_DOUBLING)

    def span(start: float, extent: float, limit: int) -> tuple[int, int]:
        size, step = min(math.ceil(side), limit), side / _PLACES_PER_SIDE
        corner = round(round((start + (extent - size) / 2) / step) * step)
        return max(0, min(corner, limit - size)), size

    (x, width), (y, height) = span(box.x, box.width, shape[1]), span(box.y, box.height, shape[0])
    return Box(x, y, width, height)


def clearance(box: Box, window: Box, shape: tuple[int, ...]) -> float:
    """The pixels between a box and the nearest edge of the window that is not also the frame's edge."""
    right, bottom = window.x + window.width, window.y + window.height
    gaps = (
        (window.x > 0, box.x - window.x),
        (window.y > 0, box.y - window.y),
        (right < shape[1], right - box.x - box.width),
        (bottom < shape[0], bottom - box.y - box.height),
    )
    return min((gap for is_inner, gap in gaps if is_inner), default=math.inf)


def resized(picture: NDArray[Any], width: float, height: float) -> NDArray[Any]:
    shrinks = width * height < picture.shape[0] * picture.shape[1]
    method = cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR
    return cv2.resize(picture, (int(width), int(height)), interpolation=method)
