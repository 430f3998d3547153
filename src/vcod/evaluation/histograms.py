"""An 8-bit prediction reduced to counts of its 256 levels, from which most measures follow exactly."""

from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Probability
from vcod.evaluation.truth import Truth

Doubles: TypeAlias = NDArray[np.float64]

EPS = float(np.spacing(1))
LEVELS = 256
_EXACT_COUNT = 2**24
"""OpenCV returns counts as float32, which holds whole numbers up to here."""


@dataclass(frozen=True, eq=False)
class Histograms:
    scale: tuple[int, int]
    """The stored levels that stand for 0 and 1."""
    values: Doubles
    """(256,), the value in [0, 1] that each stored level stands for."""
    foreground: Doubles
    """(blocks, 256), pixels of the true object at each level, in each of the truth's blocks."""
    background: Doubles

    @classmethod
    def count(cls, prediction: Probability, truth: Truth, *, stretch: bool) -> "Histograms":
        everything = np.array([_count_levels(prediction[block]) for block in truth.blocks])
        foreground = np.array([_count_object(prediction[block], truth.ones[block]) for block in truth.blocks])
        least, greatest = np.flatnonzero(everything.any(axis=0))[[0, -1]]
        scale = level_scale(int(least), int(greatest), stretch=stretch)
        return cls(scale, level_values(scale), foreground, everything - foreground)

    @property
    def peak(self) -> float:
        """The prediction's greatest value."""
        return float(self.values[(self.foreground + self.background).any(axis=0)].max())

    @property
    def mae(self) -> float:
        error = self.foreground @ (1 - self.values) + self.background @ self.values
        return float(error.sum() / (self.foreground.sum() + self.background.sum()))


def level_scale(least: int, greatest: int, *, stretch: bool) -> tuple[int, int]:
    """`stretch` maps the frame's least level to 0 and its greatest to 1, unless they are the same."""
    return (least, greatest) if stretch and least < greatest else (0, 255)


def level_values(scale: tuple[int, int]) -> Doubles:
    """In PySODMetrics' order of operations, so that a value on a threshold rounds to the same side."""
    values = np.arange(LEVELS) / 255
    black, white = values[list(scale)]
    return np.clip((values - black) / (white - black), 0, 1)


def _count_levels(levels: Probability, where: NDArray[np.uint8] | None = None) -> Doubles:
    counts = np.zeros(LEVELS)
    step = max(_EXACT_COUNT // levels.shape[1], 1)
    for top in range(0, len(levels), step):
        rows = slice(top, top + step)
        mask = None if where is None else where[rows]
        counts += cv2.calcHist([levels[rows]], [0], mask, [LEVELS], [0, LEVELS]).ravel()
    return counts


def _count_object(levels: Probability, ones: NDArray[np.uint8]) -> Doubles:
    left, top, width, height = cv2.boundingRect(ones)
    window = np.s_[top : top + height, left : left + width]
    return _count_levels(levels[window], ones[window]) if width else np.zeros(LEVELS)
