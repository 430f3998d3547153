"""An evaluation's plots. Call these inside `paper_style`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from vcod.evaluation.frame import CURVES
from vcod.evaluation.measures import LABELS
from vcod.evaluation.results import Evaluation
from vcod.evaluation.thresholds import THRESHOLDS
from vcod.reports.plots import COLOURS, PAGE_INCHES, new_figure, shortened

_DASHES = ("-", "--", "-.", ":")
_MARKERS = "osD^vP*X"
_LEGEND_COLUMNS = 4


def curves_figure(evaluation: Evaluation) -> Figure | None:
    """Precision against recall, and Dice and E-measure against the threshold. Boxes have no curves."""
    if evaluation.methods[evaluation.baseline].sheets[0].curves() is None or evaluation.protocol.hard:
        return None
    figure = new_figure(PAGE_INCHES, 2.2 + _legend_inches(evaluation))
    panels = figure.subplots(1, 3)
    labels = [("Recall", "Precision"), ("Threshold", "Dice"), ("Threshold", "E-measure")]
    for panel, (across, up) in zip(panels, labels, strict=True):
        panel.set(xlabel=across, ylabel=up, xlim=(0, 1), ylim=(0, 1.01))
        panel.grid()
    for index, method in enumerate(evaluation.methods.values()):
        of_runs = np.array([sheet.curves() for sheet in method.sheets])
        curve = dict(zip(CURVES, of_runs.mean(axis=0), strict=True))
        style = {
            "color": _colour(index),
            "linestyle": _DASHES[(index + index // len(COLOURS)) % len(_DASHES)],
        }
        reached = curve["recall"] > 0  # Precision means nothing at thresholds that no pixel reaches.
        panels[0].plot(curve["recall"][reached], curve["precision"][reached], **style)
        panels[1].plot(THRESHOLDS, curve["dice"], **style)
        panels[2].plot(THRESHOLDS, curve["e_measure"], **style)
    _add_legend(figure, panels[0].lines, evaluation)
    return figure


def attribute_figure(evaluation: Evaluation, attribute: str) -> Figure:
    """The headline measure in each group, with its interval where the group has several clips."""
    measure, count = evaluation.headline, len(evaluation.methods)
    terms = list(evaluation.methods[evaluation.baseline].by[attribute])
    figure = new_figure(PAGE_INCHES, 0.5 + len(terms) * (0.14 + 0.06 * count) + _legend_inches(evaluation))
    panel = figure.subplots()
    for index, method in enumerate(evaluation.methods.values()):
        estimates = list(method.by[attribute].values())
        heights = np.arange(len(terms)) + (index - (count - 1) / 2) * 0.7 / count
        spans = np.array([estimate.interval.get(measure, (np.nan, np.nan)) for estimate in estimates])
        panel.hlines(heights, *spans.T, color=_colour(index), linewidth=0.9)
        means = [estimate.mean[measure] for estimate in estimates]
        marker = _MARKERS[index % len(_MARKERS)]
        panel.plot(means, heights, marker, color=_colour(index), markersize=4, clip_on=False)
    for row in range(0, len(terms), 2):
        panel.axhspan(row - 0.5, row + 0.5, color="#f4f4f4", linewidth=0, zorder=0)
    panel.set(xlabel=LABELS[measure], xlim=(0, 1), ylim=(len(terms) - 0.5, -0.5))
    panel.set_yticks(range(len(terms)), [shortened(term) for term in terms])
    panel.tick_params(axis="y", length=0)
    panel.grid(axis="x")
    _add_legend(figure, panel.lines, evaluation)
    return figure


def _colour(index: int) -> str:
    return COLOURS[index % len(COLOURS)]


def _legend_inches(evaluation: Evaluation) -> float:
    return 0.1 + 0.17 * -(-len(evaluation.methods) // _LEGEND_COLUMNS)


def _add_legend(figure: Figure, handles: Sequence[Artist], evaluation: Evaluation) -> None:
    names = [shortened(name) for name in evaluation.methods]
    figure.legend(list(handles), names, loc="outside upper center", ncols=_LEGEND_COLUMNS)
