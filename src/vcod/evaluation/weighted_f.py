"""Weighted F-measure (Margolin et al., CVPR 2014), with pixel work only near the object."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Probability
from vcod.evaluation.histograms import EPS, Histograms
from vcod.evaluation.truth import Truth

_HALVING_PIXELS = 5
_REACH_PIXELS = 64
"""Further out a background pixel's weight is taken as 2, which moves the score by less than 2e-5."""
_STRIP_ROWS = 128
"""Blurring this many at a time keeps the floats in the processor's cache."""
_BLUR_RADIUS = 3
_BLUR = cv2.getGaussianKernel(2 * _BLUR_RADIUS + 1, 5)


def _steps_by_squared_length() -> NDArray[np.intp]:
    """(19, 8, 2): the (row, column) steps of each squared length that the blur spans, repeated to fill.

    They are ordered by column, then row, which is how SciPy chooses among equally near pixels.
    """
    span = range(-_BLUR_RADIUS - 1, _BLUR_RADIUS + 2)
    table = np.zeros((2 * _BLUR_RADIUS**2 + 1, 8, 2), np.intp)
    for squared in range(len(table)):
        if steps := [(row, column) for column in span for row in span if row**2 + column**2 == squared]:
            table[squared] = np.resize(steps, (8, 2))
    return table


_STEPS = _steps_by_squared_length()


class WeightedF:
    """Scores predictions against one mask, which must not be empty. Making it is the costly part."""

    def __init__(self, truth: Truth) -> None:
        self._area = truth.area
        self._far, self._near = truth.window(_REACH_PIXELS), truth.window(_BLUR_RADIUS)
        self._ones = truth.ones[self._near]
        outside = (~truth.mask[self._far]).view(np.uint8)
        distance = np.asarray(cv2.distanceTransform(outside, cv2.DIST_L2, cv2.DIST_MASK_PRECISE), np.float32)
        near_in_far = tuple(
            slice(near.start - far.start, near.stop - far.start)
            for near, far in zip(self._near, self._far, strict=True)
        )
        self._rim, self._rim_sources = _find_rim(self._ones, distance[near_in_far])
        # Capped because the powers of a distance of 630 pixels or more are slow, subnormal numbers.
        discounts = np.minimum(distance, 4 * _REACH_PIXELS, out=distance)
        discounts *= -math.log(2) / _HALVING_PIXELS
        self._discounts = cv2.exp(discounts, dst=discounts)
        """How far short of 2 the weight of each background pixel falls."""
        self._discounts[truth.mask[self._far]] = 0

    def __call__(self, prediction: Probability, histograms: Histograms) -> float:
        # Values are linear in levels, so the pixel work is done in levels and scaled at the end.
        black, white = histograms.scale
        levels = prediction[self._far] - np.uint8(black)
        discount = np.einsum("rc,rc->r", self._discounts, levels).sum(dtype=np.float64) / (white - black)
        false_positive = 2 * (histograms.background @ histograms.values).sum() - discount

        error = np.uint8(white) - prediction[self._near]
        error.ravel()[self._rim] = error.ravel()[self._rim_sources]
        true_positive = max(self._area - self._forgiven_sum(error) / (white - black), 0)

        recall = true_positive / self._area
        precision = true_positive / (true_positive + false_positive + EPS)
        return float(2 * recall * precision / (recall + precision + EPS))

    def _forgiven_sum(self, error: NDArray[np.uint8]) -> float:
        """Over the object, the lesser of each pixel's error and the blur of those around it."""
        total = 0.0
        for top in range(0, len(error), _STRIP_ROWS):
            rows = slice(top, top + _STRIP_ROWS)
            above = min(top, _BLUR_RADIUS)
            padded = error[top - above : rows.stop + _BLUR_RADIUS]
            blurred = cv2.sepFilter2D(padded, cv2.CV_32F, _BLUR, _BLUR, borderType=cv2.BORDER_CONSTANT)
            lesser = np.minimum(blurred[above : above + _STRIP_ROWS], error[rows] * self._ones[rows])
            total += cv2.sumElems(lesser)[0]
        return total


def _find_rim(ones: NDArray[np.uint8], distance: Floats) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Flat indices of the background that the blur carries onto the object, and of their nearest pixels."""
    rim = np.flatnonzero(cv2.dilate(ones, np.ones((_BLUR.size, _BLUR.size), np.uint8)) > ones)
    width = ones.shape[1]
    rows, columns = np.divmod(rim, width)
    squared = np.rint(distance[rows, columns] ** 2).astype(np.intp)
    margin = _BLUR_RADIUS + 1
    padded = np.pad(ones, margin)
    stride = padded.shape[1]
    candidates = (_STEPS @ (stride, 1)).take(squared, axis=0)
    candidates += ((rows + margin) * stride + columns + margin)[:, None]
    first = padded.take(candidates).argmax(axis=1)
    return rim, rim + (_STEPS @ (width, 1))[squared, first]
