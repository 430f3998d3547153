"""A check of an object's presence against its pixels. The model's own fails in two ways.

A camouflaged animal that turns and then keeps still soon counts as gone, although its mask is still right.
And after a cut, whatever stands out in the window is taken for the object.
"""

from dataclasses import replace

import cv2
import numpy as np

from vcod.arrays import Floats, Mask, Pixels
from vcod.masks.boxes import Box
from vcod.media.resizing import resize
from vcod.motion.cuts import are_one_scene, scene_thumbnail
from vcod.tracking.segments import Segment
from vcod.tracking.windows import length, whole

# Measured on DAVIS training clips. No object correlates above 0.71 with another place in its frame.
_SAME_PATTERN = 0.85
# 95% of objects keep 0.79 of their colours over five frames, and 95% of unrelated ones share under 0.70.
_SAME_OBJECT_COLOURS = 0.75

_LEAST_OVERLAP = 0.5
_SIDE_PIXELS = 48
_SLACK_PIXELS = 4


class Pattern:
    """The very pixels of an object, which are found again only while it keeps its pose."""

    def __init__(self, pixels: Pixels, box: Box, mask: Mask) -> None:
        """`mask` is the part inside the box."""
        self._box, self._scale = box, min(1, _SIDE_PIXELS / length(box))
        self._grey = self._shrunk(pixels, box)
        self._mask = (resize(mask.astype(np.float32), self._grey.shape, linear=True) >= 0.5).view(np.uint8)

    def find(self, pixels: Pixels, x: float, y: float) -> Box | None:
        """Its box, if the corner is within a few pixels of (x, y) and the whole is in the picture."""
        _, _, width, height = self._box
        slack = round(_SLACK_PIXELS / self._scale)
        area = Box(x - slack, y - slack, width + 2 * slack, height + 2 * slack).intersection(
            whole(pixels.shape)
        )
        if area is None or area.width < width or area.height < height:
            return None
        scores = cv2.matchTemplate(
            self._shrunk(pixels, area), self._grey, cv2.TM_CCOEFF_NORMED, mask=self._mask
        )
        scores = np.where(scores < 1.01, scores, 0)  # Flat patches divide by 0.
        _, best, _, (column, row) = cv2.minMaxLoc(scores)
        if best < _SAME_PATTERN:
            return None
        across, down = (
            min(column / self._scale, area.width - width),
            min(row / self._scale, area.height - height),
        )
        return Box(round(area.x + across), round(area.y + down), width, height)

    def _shrunk(self, pixels: Pixels, box: Box) -> Pixels:
        grey = cv2.cvtColor(pixels[box.window], cv2.COLOR_RGB2GRAY)
        return resize(grey, tuple(max(1, round(side * self._scale)) for side in grey.shape), linear=True)


class AppearanceModel:
    """How an object and its scene looked on a frame where it was present."""

    def __init__(self, pixels: Pixels, segment: Segment) -> None:
        assert segment.box
        self._box = box = segment.box
        mask = segment.mask()[box.window]
        self._pattern = Pattern(pixels, box, mask)
        self._colours = _colours(pixels[box.window], mask)
        self._scene = scene_thumbnail(pixels)

    def confirms(self, pixels: Pixels, segment: Segment) -> bool:
        """Whether the segment's logits, whatever its presence, outline the very same pattern."""
        found = replace(segment, presence=1).box
        if found is None:
            return False
        _, _, width, height = self._box
        x, y = found.x + (found.width - width) // 2, found.y + (found.height - height) // 2
        return found.iou(Box(x, y, width, height)) >= _LEAST_OVERLAP and bool(
            self._pattern.find(pixels, x, y)
        )

    def rules_out(self, pixels: Pixels, segment: Segment) -> bool:
        """Whether this is another scene, and the segment has other colours than the object."""
        if (box := segment.box) is None:
            return False
        has_its_colours = (
            _colours(pixels[box.window], segment.mask()[box.window]) @ self._colours >= _SAME_OBJECT_COLOURS
        )
        return not (has_its_colours or are_one_scene(self._scene, scene_thumbnail(pixels)))


def _colours(pixels: Pixels, mask: Mask) -> Floats:
    """The root of a Lab histogram. The product of two is their Bhattacharyya coefficient."""
    counts = cv2.calcHist(
        [cv2.cvtColor(pixels, cv2.COLOR_RGB2LAB)], [0, 1, 2], mask.astype(np.uint8), [6, 32, 32], [0, 256] * 3
    )
    return np.sqrt(counts.ravel() / counts.sum(), dtype=np.float32)
