"""Which part of a frame the model sees. A small object gets a close look for the price of a small picture."""

import math
from collections.abc import Iterable

from vcod.masks.boxes import Box

# What a window adds to its object's width and to its height, in lengths of the object. On DAVIS training
# clips the masks get better as this falls, because more of the model's pixels are spent on the object.
MARGIN = 0.6
# Its least side, as a share of the frame's long side.
_LEAST_SHARE = 0.125
# Sides and corners keep to a coarse grid, so that objects in about the same place share image features.
_SIDES_PER_DOUBLING = 4
_PLACES_PER_SIDE = 12


def whole(shape: tuple[int, ...]) -> Box:
    return Box(0, 0, shape[1], shape[0])


def length(box: Box) -> float:
    return max(box.width, box.height)


def enclosing(boxes: Iterable[Box]) -> Box:
    left, top, right, bottom = zip(
        *((x, y, x + width, y + height) for x, y, width, height in boxes), strict=True
    )
    return Box(min(left), min(top), max(right) - min(left), max(bottom) - min(top))


def grown(box: Box, width: float, height: float) -> Box:
    """The box, at least this large, around the same centre."""
    width, height = max(width, box.width), max(height, box.height)
    return Box(box.x - (width - box.width) / 2, box.y - (height - box.height) / 2, width, height)


def swept(previous: Box, box: Box) -> Box:
    """All that `box` covers if it moves as far again."""
    x = 2 * box.x - previous.x + (box.width - previous.width) / 2
    y = 2 * box.y - previous.y + (box.height - previous.height) / 2
    return enclosing([box, box._replace(x=x, y=y)])


def window_around(box: Box, shape: tuple[int, ...], margin: float = MARGIN) -> Box:
    """A window in whole pixels, inside the frame, that holds `box` and its surroundings."""
    long_side = max(shape[:2])

    def span(start: float, extent: float, limit: int) -> tuple[int, int]:
        share = max((extent + margin * length(box)) / long_side, _LEAST_SHARE)
        side = long_side * 2 ** (round(math.log2(share) * _SIDES_PER_DOUBLING) / _SIDES_PER_DOUBLING)
        size, step = min(math.ceil(side), limit), side / _PLACES_PER_SIDE
        corner = round(round((start + (extent - size) / 2) / step) * step)
        return max(0, min(corner, limit - size)), size

    (x, width), (y, height) = span(box.x, box.width, shape[1]), span(box.y, box.height, shape[0])
    return Box(x, y, width, height)


def still_serves(window: Box, box: Box, ideal: Box, shape: tuple[int, ...]) -> bool:
    """Whether a window is about the size of the ideal one, with `box` about as far inside it."""
    fits = 3 / 4 < ideal.width / window.width < 4 / 3 and 3 / 4 < ideal.height / window.height < 4 / 3
    return fits and clearance(box, window, shape) >= 0.6 * min(clearance(box, ideal, shape), length(box) / 2)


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
