"""Boxes in pixels, with the origin at the picture's top-left corner."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vcod.arrays import Mask


class Box(NamedTuple):
    """Edges lie on pixel corners, so the box of the first pixel alone is (0, 0, 1, 1)."""

    x: float
    y: float
    width: float
    height: float

    @property
    def area(self) -> float:
        return self.width * self.height

    @property
    def window(self) -> tuple[slice, slice]:
        """The rows and columns that the box touches, for indexing an array."""
        return (
            slice(max(0, math.floor(self.y)), max(0, math.ceil(self.y + self.height))),
            slice(max(0, math.floor(self.x)), max(0, math.ceil(self.x + self.width))),
        )

    def rescaled(self, shape: tuple[int, ...], new_shape: tuple[int, ...]) -> "Box":
        """The same part of a picture, after it is resized from one (rows, columns) to another."""
        down, across = new_shape[0] / shape[0], new_shape[1] / shape[1]
        return Box(self.x * across, self.y * down, self.width * across, self.height * down)

    def intersection(self, other: "Box") -> "Box | None":
        left, top = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.width, other.x + other.width)
        bottom = min(self.y + self.height, other.y + other.height)
        return Box(left, top, right - left, bottom - top) if right > left and bottom > top else None

    def iou(self, other: "Box") -> float:
        shared = self.intersection(other)
        return shared.area / (self.area + other.area - shared.area) if shared else 0.0


def bounding_box(mask: Mask) -> Box | None:
    """The tightest box around a mask, in whole pixels, or None if the mask is empty."""
    box = Box(*cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8)))
    return box if box.area else None
