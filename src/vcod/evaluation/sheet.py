"""One run's scores, a few numbers to a frame, and their means under a protocol."""

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from vcod.evaluation.frame import FrameScores
from vcod.evaluation.histograms import Doubles
from vcod.evaluation.measures import MEASURES
from vcod.evaluation.protocols import Protocol


class Row(NamedTuple):
    """What was scored: a frame, or one object in it."""

    clip: str
    frame: str
    object_id: int | None
    object_share: float


@dataclass(frozen=True, eq=False)
class Totals:
    """Each clip's part in a mean, as (clips, measures) arrays: the mean is Σ sums / Σ counts."""

    sums: Doubles
    counts: Doubles
    measures: Sequence[str] = MEASURES

    def mean(self) -> dict[str, float]:
        """The measures that apply to at least one frame."""
        columns = zip(self.measures, self.sums.sum(axis=0), self.counts.sum(axis=0), strict=True)
        return {measure: float(total / count) for measure, total, count in columns if count}


class ScoreSheet:
    def __init__(self, protocol: Protocol) -> None:
        self.averaging, self.measures = protocol.averaging, protocol.columns
        self.rows: list[Row] = []
        self._values = array("d")
        self._curve_sums: dict[Hashable, Doubles] = {}
        self._curve_counts: Counter[Hashable] = Counter()

    def add(self, clip: str, frame: str, scores: FrameScores, object_id: int | None = None) -> None:
        self.rows.append(Row(clip, frame, object_id, scores.object_share))
        self._values.extend(scores.values.get(measure, np.nan) for measure in self.measures)
        if scores.curves is not None:
            unit = None if self.averaging == "frames" else (clip, object_id)
            self._curve_sums[unit] = self._curve_sums.get(unit, 0) + scores.curves
            self._curve_counts[unit] += 1

    def values(self, indices: Sequence[int] | slice = slice(None)) -> Doubles:
        """(rows, measures), with NaN where a measure does not apply."""
        return np.frombuffer(self._values).reshape(-1, len(self.measures))[indices].copy()

    def curves(self) -> Doubles | None:
        """The mean of `FrameScores.curves`, if any frame had them."""
        means = [total / self._curve_counts[unit] for unit, total in self._curve_sums.items()]
        return np.mean(means, axis=0) if means else None

    def totals(self, indices: Sequence[int] | None = None, *, by_frame: bool = False) -> Totals:
        """The totals of these rows, or of all. `by_frame` treats each frame as a clip, which suits stills."""
        indices = range(len(self.rows)) if indices is None else indices
        rows, values = [self.rows[index] for index in indices], self.values(indices)
        clips = [(row.clip, row.frame if by_frame else None) for row in rows]
        if self.averaging != "frames":
            units = [(clip, row.object_id) for clip, row in zip(clips, rows, strict=True)]
            totals = _add_up(values, units)
            values = totals.sums / np.where(totals.counts > 0, totals.counts, np.nan)
            clips = [clip for clip, _ in dict.fromkeys(units)]
        return replace(_add_up(values, clips), measures=self.measures)


def group(keys: Iterable[str]) -> dict[str, list[int]]:
    """The positions of each key, in order of first appearance."""
    positions: dict[str, list[int]] = {}
    for position, key in enumerate(keys):
        positions.setdefault(key, []).append(position)
    return positions


def _add_up(values: Doubles, keys: Sequence[Hashable]) -> Totals:
    numbers = {key: number for number, key in enumerate(dict.fromkeys(keys))}
    sums, counts = np.zeros((2, len(numbers), values.shape[1]))
    targets = np.array([numbers[key] for key in keys], np.intp)
    np.add.at(sums, targets, np.nan_to_num(values))
    np.add.at(counts, targets, ~np.isnan(values))
    return Totals(sums, counts)
