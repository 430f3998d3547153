"""An evaluation's tables, before they are set for a terminal, a page or a paper."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from vcod.evaluation.bootstrap import Interval
from vcod.evaluation.measures import LABELS
from vcod.evaluation.results import Estimate, Evaluation
from vcod.words import counted

_ABSENT = "–"


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool = False
    interval: str = ""
    """Shown where there is room."""


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    sections: list[list[list[Cell]]]
    """Runs of rows that belong together."""
    name_columns: int = 1
    """The leading columns, which hold names and not numbers."""

    @property
    def has_intervals(self) -> bool:
        return any(cell.interval for section in self.sections for row in section for cell in row)


def brief_tables(evaluation: Evaluation) -> list[Table]:
    """For media with one number to a cell."""
    has_intervals = evaluation.headline in evaluation.methods[evaluation.baseline].interval
    uncertainty = [_headline_table(evaluation)] if has_intervals else []
    return [overall_table(evaluation), *uncertainty, *attribute_tables(evaluation).values()]


def overall_table(evaluation: Evaluation) -> Table:
    methods, selection = evaluation.methods, evaluation.selection
    estimates = {name: Estimate(method.overall, method.interval) for name, method in methods.items()}
    spreads = {name: method.spread for name, method in methods.items()}
    title = selection.dataset.name + (f" ({selection.split})" if selection.split else "")
    if selection.is_stills:
        title += f", {counted(selection.frame_count, 'image')}"
    else:
        title += f", {counted(selection.frame_count, 'frame')} in {counted(len(selection.clips), 'clip')}"
    if any(spreads.values()):
        title += "; ± is the standard deviation over runs"
    rows = list(_compared(estimates, evaluation, spreads))
    return Table(title, ["Method", *_headings(evaluation)], [rows])


def attribute_tables(evaluation: Evaluation) -> dict[str, Table]:
    tables = {}
    for attribute, groups in evaluation.methods[evaluation.baseline].by.items():
        sections = []
        for term in groups:
            estimates = {name: method.by[attribute][term] for name, method in evaluation.methods.items()}
            rows = enumerate(_compared(estimates, evaluation, {}))
            sections.append([[Cell("" if index else term), *row] for index, row in rows])
        header = [attribute.capitalize(), "Method", *_headings(evaluation)]
        tables[attribute] = Table(f"By {attribute}", header, sections, name_columns=2)
    return tables


def difference_table(evaluation: Evaluation) -> Table | None:
    rows = [
        [Cell(name), *(_difference(method.difference, measure) for measure in evaluation.measures)]
        for name, method in evaluation.methods.items()
        if method.difference
    ]
    title = f"Paired differences from {evaluation.baseline}, bold where the 95% interval excludes 0"
    return Table(title, ["Method", *_headings(evaluation)], [rows]) if rows else None


def _headline_table(evaluation: Evaluation) -> Table:
    measure = evaluation.headline
    header = ["Method", LABELS[measure], "95% interval"]
    is_compared = len(evaluation.methods) > 1
    if is_compared:
        header += [f"Less {evaluation.baseline}", "95% interval"]
    rows = []
    for name, method in evaluation.methods.items():
        row = [Cell(name), Cell(f"{method.overall[measure]:.3f}"), Cell(_span(method.interval[measure]))]
        if is_compared:
            gain = _difference(method.difference, measure) if method.difference else Cell("")
            row += [Cell(gain.text, gain.bold), Cell(gain.interval)]
        rows.append(row)
    return Table(f"Bootstrap over {evaluation.resampled}", header, [rows])


def _compared(
    estimates: Mapping[str, Estimate], evaluation: Evaluation, spreads: Mapping[str, Mapping[str, float]]
) -> Iterator[list[Cell]]:
    """A row for each method. The best of each column is bold, as printed, unless all are level."""

    def cell(name: str, measure: str) -> Cell:
        estimate = estimates[name]
        if measure not in estimate.mean:
            return Cell(_ABSENT)
        shown = {round(each.mean[measure], 3) for each in estimates.values()}
        best = min(shown) if evaluation.protocol.is_lower_better(measure) else max(shown)
        value, spread = estimate.mean[measure], spreads.get(name, {}).get(measure)
        text = f"{value:.3f}" if spread is None else f"{value:.3f} ± {spread:.3f}"
        return Cell(text, len(shown) > 1 and round(value, 3) == best, _span(estimate.interval.get(measure)))

    return ([Cell(name), *(cell(name, measure) for measure in evaluation.measures)] for name in estimates)


def _difference(difference: Estimate, measure: str) -> Cell:
    interval = difference.interval.get(measure)
    is_clear = interval is not None and (interval.low > 0 or interval.high < 0)
    return Cell(f"{difference.mean[measure]:+.3f}", is_clear, _span(interval, sign="+"))


def _span(interval: Interval | None, sign: str = "") -> str:
    return f"[{interval.low:{sign}.3f}, {interval.high:{sign}.3f}]" if interval else ""


def _headings(evaluation: Evaluation) -> list[str]:
    return [
        LABELS.get(key, key) + "↓" * evaluation.protocol.is_lower_better(key) for key in evaluation.measures
    ]
