"""What the measures need to know of a ground-truth mask, worked out once for all methods."""

from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np

from vcod.arrays import Mask

Window: TypeAlias = tuple[slice, slice]
"""Rows, then columns."""


class Truth:
    def __init__(self, mask: Mask) -> None:
        self.mask = np.ascontiguousarray(mask)
        self.ones = self.mask.view(np.uint8)
        """The mask as OpenCV takes it."""
        self.area = cv2.countNonZero(self.ones)
        self.box = cv2.boundingRect(self.ones)
        """Left, top, width, height."""

    def window(self, margin_pixels: int = 0) -> Window:
        """The object's box, grown by a margin as far as the frame allows."""
        left, top, width, height = self.box
        rows, columns = self.mask.shape
        return (
            slice(max(top - margin_pixels, 0), min(top + height + margin_pixels, rows)),
            slice(max(left - margin_pixels, 0), min(left + width + margin_pixels, columns)),
        )

    @cached_property
    def blocks(self) -> list[Window]:
        """The frame cut just after the object's rounded centroid: four blocks, or fewer at an edge."""
        if not self.area:
            return [(slice(None), slice(None))]
        spans = []
        for axis, length in enumerate(self.mask.shape):
            profile = cv2.reduce(self.ones, 1 - axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S).ravel()
            cut = round(int(profile @ np.arange(length, dtype=np.int64)) / self.area) + 1
            spans.append([slice(0, cut), slice(cut, length)] if cut < length else [slice(0, length)])
        return [(rows, columns) for rows in spans[0] for columns in spans[1]]
