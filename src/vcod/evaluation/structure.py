"""S-measure (Fan et al., ICCV 2017), from histograms."""

import numpy as np

from vcod.arrays import Probability
from vcod.evaluation.histograms import EPS, Doubles, Histograms
from vcod.evaluation.truth import Truth


def s_measure(prediction: Probability, truth: Truth, histograms: Histograms) -> float:
    if truth.area in (0, truth.mask.size):
        return 1 - histograms.mae
    values = histograms.values
    objects = _object_term(values, histograms.foreground.sum(axis=0))
    objects += _object_term(1 - values, histograms.background.sum(axis=0))
    regions = 0.0
    for block, inside, outside in zip(
        truth.blocks, histograms.foreground, histograms.background, strict=True
    ):
        levels = prediction[block]
        if np.count_nonzero(inside) + np.count_nonzero(outside) == 1:
            regions += levels.size * _flat_similarity(values[levels[0, 0]], levels.shape, prediction.shape[1])
        else:
            regions += levels.size * _similarity(values, inside, outside)
    return max(0.0, (objects + regions) / (2 * truth.mask.size))


def _object_term(values: Doubles, counts: Doubles) -> float:
    """How high and even the values are, times their number."""
    total = counts.sum()
    mean = counts @ values / total
    deviation = np.sqrt(counts @ (values - mean) ** 2 / max(total - 1, 1))
    return float(total * 2 * mean / (mean**2 + 1 + deviation + EPS))


def _similarity(values: Doubles, inside: Doubles, outside: Doubles) -> float:
    counts = inside + outside
    total = counts.sum()
    predicted, true = counts @ values / total, inside.sum() / total
    centred = values - predicted
    variances = (counts @ centred**2 + total * true * (1 - true)) / (total - 1)
    covariance = ((1 - true) * (inside @ centred) - true * (outside @ centred)) / (total - 1)
    return float(4 * predicted * true * covariance / ((predicted**2 + true**2) * variances + EPS))


def _flat_similarity(value: float, shape: tuple[int, ...], frame_width: int) -> float:
    """The score of a block where neither map varies: 1 if the variance comes to exactly 0, else 0.

    For a grey that binary fractions cannot hold, that depends on how its mean rounds. Published scores
    include this rounding, so the mean is taken the long way, over a block laid out as part of a frame.
    """
    if value in (0, 1):
        return 1.0
    rows, columns = shape
    return float(np.full((rows, frame_width), value)[:, :columns].mean() == value)
