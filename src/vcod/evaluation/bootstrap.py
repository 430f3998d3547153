"""How far a mean could move with another draw of clips."""

from typing import NamedTuple

import numpy as np

from vcod.evaluation.sheet import Totals

RESAMPLES = 2000
_BATCH = 100


class Interval(NamedTuple):
    """The middle 95% of the resampled means."""

    low: float
    high: float


def intervals(totals: Totals) -> dict[str, Interval]:
    """Percentile bootstrap over clips, seeded. A measure that fewer than two clips have gets no interval."""
    clips = len(totals.sums)
    columns = np.flatnonzero(np.count_nonzero(totals.counts, axis=0) > 1)
    if not columns.size:
        return {}
    rng = np.random.default_rng(0)
    means = []
    for _ in range(RESAMPLES // _BATCH):
        drawn = rng.integers(clips, size=(_BATCH, clips)) + clips * np.arange(_BATCH)[:, None]
        times_drawn = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape)
        counts = times_drawn @ totals.counts[:, columns]
        means.append(times_drawn @ totals.sums[:, columns] / np.where(counts > 0, counts, np.nan))
    bounds = np.nanpercentile(np.concatenate(means), (2.5, 97.5), axis=0).T.tolist()
    return {totals.measures[column]: Interval(*pair) for column, pair in zip(columns, bounds, strict=True)}
