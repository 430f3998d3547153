"""How well an object matches what is around it."""

import math

import cv2
import numpy as np

from vcod.arrays import Mask, Pixels
from vcod.masks import Box, bounding_box

_MIN_PIXELS = 16
_SMOOTHING_LEVELS = 2.0
"""About the least difference that an eye sees in 8-bit Lab. It also steadies small histograms."""


def surround_match(pixels: Pixels, mask: Mask) -> float | None:
    """From 0, for an object that stands out, to 1. None if it, or what is around it, is too small to tell.

    The histograms of the object and of a band around it are intersected in lightness, the two colour axes
    of Lab, and fine contrast. The least overlap counts, because one difference is enough to give it away.
    """
    box = bounding_box(mask)
    if box is None:
        return None
    reach = max(6.0, 0.3 * math.sqrt(np.count_nonzero(mask)))
    window = Box(box.x - reach, box.y - reach, box.width + 2 * reach, box.height + 2 * reach).window
    inside = mask[window]
    distance = cv2.distanceTransform((~inside).view(np.uint8), cv2.DIST_L2, 3)
    band = (distance > 1.5) & (distance <= reach)  # The pixels next to an outline are a blend of both sides.
    if min(np.count_nonzero(inside), np.count_nonzero(band)) < _MIN_PIXELS:
        return None
    lab = cv2.cvtColor(pixels[window], cv2.COLOR_RGB2LAB)
    contrast = cv2.morphologyEx(cv2.extractChannel(lab, 0), cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    regions = [np.ascontiguousarray(region).view(np.uint8) for region in (inside, band)]
    overlaps = []
    for picture, channel in ((lab, 0), (lab, 1), (lab, 2), (contrast, 0)):
        histograms = [cv2.calcHist([picture], [channel], region, [256], [0, 256]) for region in regions]
        counts = np.reshape(histograms, (2, 256)).astype(np.float64)
        smooth = cv2.GaussianBlur(counts, (13, 1), _SMOOTHING_LEVELS)
        overlaps.append((smooth / smooth.sum(axis=1, keepdims=True)).min(axis=0).sum())
    return float(min(overlaps))
