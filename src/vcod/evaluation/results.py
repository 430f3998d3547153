"""The outcome of comparing methods."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import stdev
from typing import Any

import numpy as np

from vcod.evaluation.bootstrap import RESAMPLES, Interval, intervals
from vcod.evaluation.groups import group_rows
from vcod.evaluation.predictions import Run
from vcod.evaluation.protocols import Protocol
from vcod.evaluation.selection import Selection
from vcod.evaluation.sheet import ScoreSheet, Totals

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Estimate:
    """Scores by measure, with their 95% bootstrap intervals where there are two clips or more."""

    mean: dict[str, float]
    interval: dict[str, Interval]

    @classmethod
    def of(cls, totals: Totals) -> "Estimate":
        return cls(totals.mean(), intervals(totals))


@dataclass(frozen=True)
class MethodResult:
    """One method's scores. If it has several runs, they are means over the runs."""

    overall: dict[str, float]
    interval: dict[str, Interval]
    clips: dict[str, dict[str, float]] = field(repr=False)
    by: dict[str, dict[str, Estimate]] = field(repr=False)
    """By attribute, then by group."""
    difference: Estimate | None
    """This method less the first, paired clip by clip."""
    run_scores: list[dict[str, float]] = field(repr=False)
    runs: Sequence[Run] = field(repr=False)
    sheets: Sequence[ScoreSheet] = field(repr=False)
    """Each run's scores for every frame."""

    @property
    def spread(self) -> dict[str, float]:
        """The sample standard deviation over runs, if there are several."""
        if len(self.run_scores) < 2:
            return {}
        return {measure: stdev(run[measure] for run in self.run_scores) for measure in self.overall}


@dataclass(frozen=True)
class Evaluation:
    protocol: Protocol
    methods: dict[str, MethodResult]
    selection: Selection = field(repr=False)

    @classmethod
    def of(
        cls,
        selection: Selection,
        protocol: Protocol,
        runs: Mapping[str, Sequence[Run]],
        sheets: Mapping[str, Sequence[ScoreSheet]],
        by: Sequence[str],
    ) -> "Evaluation":
        def totals(method: str, indices: Sequence[int] | None = None) -> Totals:
            of_runs = [sheet.totals(indices, by_frame=selection.is_stills) for sheet in sheets[method]]
            return replace(of_runs[0], sums=np.mean([each.sums for each in of_runs], axis=0))

        first = next(iter(runs))
        baseline = totals(first)
        groups = {name: group_rows(sheets[first][0].rows, name, selection) for name in ("clip", *by)}
        methods = {}
        for method in runs:
            own = totals(method)
            gain = replace(own, sums=own.sums - baseline.sums)
            methods[method] = MethodResult(
                overall=own.mean(),
                interval=intervals(own),
                clips={clip: totals(method, rows).mean() for clip, rows in groups["clip"].items()},
                by={
                    attribute: {
                        term: Estimate.of(totals(method, rows)) for term, rows in groups[attribute].items()
                    }
                    for attribute in by
                },
                difference=None if method == first else Estimate.of(gain),
                run_scores=[sheet.totals().mean() for sheet in sheets[method]],
                runs=runs[method],
                sheets=sheets[method],
            )
        return cls(protocol, methods, selection)

    @property
    def settings(self) -> str:
        """The protocol in a line, as it applied here."""
        if self.selection.is_stills:
            return replace(self.protocol, skip_first=0, skip_last=0, averaging="frames").describe()
        return self.protocol.describe()

    @property
    def baseline(self) -> str:
        """The first method, from which the others' differences are taken."""
        return next(iter(self.methods))

    @property
    def measures(self) -> list[str]:
        """The measures that apply to this data set and protocol."""
        return list(self.methods[self.baseline].overall)

    @property
    def headline(self) -> str:
        """The measure by which frames are ranked and groups are plotted."""
        return next(measure for measure in ("j_and_f", "iou", "box_iou") if measure in self.measures)

    @property
    def resampled(self) -> str:
        return "images" if self.selection.is_stills else "clips"

    def to_json(self) -> dict[str, Any]:
        """What `--json` writes."""
        return {
            "protocol": self.protocol.name,
            "version": FORMAT_VERSION,
            "settings": self.settings,
            "dataset": self.selection.dataset.name,
            "split": self.selection.split,
            "frames": self.selection.frame_count,
            "bootstrap": {"over": self.resampled, "resamples": RESAMPLES, "level": 0.95},
            "methods": {name: self._method_json(method) for name, method in self.methods.items()},
        }

    def _method_json(self, method: MethodResult) -> dict[str, Any]:
        entry: dict[str, Any] = {
            "overall": method.overall,
            "interval": method.interval,
            "clips": method.clips,
        }
        for key, part in (("by", "mean"), ("by_interval", "interval")) if method.by else ():
            entry[key] = {
                attribute: {term: getattr(estimate, part) for term, estimate in groups.items()}
                for attribute, groups in method.by.items()
            }
        if method.difference:
            entry["difference"] = {"from": self.baseline, **vars(method.difference)}
        if method.spread:
            entry |= {"runs": method.run_scores, "spread": method.spread}
        return entry
