"""Measures of a thresholded prediction, at all thresholds at once."""

from dataclasses import dataclass

import numpy as np

from vcod.evaluation.histograms import EPS, LEVELS, Doubles, Histograms

THRESHOLDS = np.arange(LEVELS) / 255


@dataclass(frozen=True, eq=False)
class Confusion:
    """Pixel counts for P ≥ each of the 256 `THRESHOLDS`, and last for P > 0.5."""

    hits: Doubles
    predicted: Doubles
    true: float
    total: float

    @classmethod
    def of(cls, histograms: Histograms) -> "Confusion":
        highest_passed = (histograms.values * 255).astype(np.intp)

        def passing(blocks: Doubles) -> Doubles:
            counts = blocks.sum(axis=0)
            at_least = np.bincount(highest_passed, counts, LEVELS)[::-1].cumsum()[::-1]
            return np.append(at_least, counts[histograms.values > 0.5].sum())

        hits = passing(histograms.foreground)
        predicted = hits + passing(histograms.background)
        return cls(hits, predicted, true=hits[0], total=predicted[0])

    def dice(self, both_empty: float) -> Doubles:
        return _ratio(2 * self.hits, self.predicted + self.true, both_empty)

    def iou(self, both_empty: float) -> Doubles:
        return _ratio(self.hits, self.predicted + self.true - self.hits, both_empty)

    def precision(self) -> Doubles:
        return _ratio(self.hits, self.predicted, 0)

    def recall(self) -> Doubles:
        return self.hits / max(self.true, 1)

    def e_measure(self) -> Doubles:
        """Enhanced alignment (Fan et al., IJCAI 2018), which divides by one less than the pixels."""
        divisor = max(self.total - 1, 1)
        if self.true == 0:
            return (self.total - self.predicted) / divisor
        if self.true == self.total:
            return self.predicted / divisor
        missed = self.true - self.hits
        # Indexed by whether a pixel is predicted, then by whether it is true.
        pixels = np.array(
            [[self.total - self.predicted - missed, missed], [self.predicted - self.hits, self.hits]]
        )
        predicted = np.arange(2)[:, None, None] - self.predicted / self.total
        true = np.arange(2)[:, None] - self.true / self.total
        alignment = 2 * predicted * true / (predicted**2 + true**2 + EPS)
        return (pixels * (alignment + 1) ** 2).sum(axis=(0, 1)) / (4 * divisor)


def _ratio(part: Doubles, whole: Doubles, undefined: float) -> Doubles:
    return np.divide(part, whole, out=np.full_like(part, undefined), where=whole > 0)
