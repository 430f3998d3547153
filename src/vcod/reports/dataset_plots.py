"""The MSVCOD paper's Figures 4 and 8, and the match of each clip, for any data set."""

from collections import Counter
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter, PercentFormatter

from vcod.datasets.coverage import GOOD_MATCH
from vcod.datasets.statistics import NOT_RECORDED, Statistics
from vcod.reports.dataset_words import draw_word_cloud, subject_words
from vcod.reports.plots import COLOURS, PAGE_INCHES, new_figure, shortened

_UNKNOWN_COLOUR = "#b8bcc0"
_FILLS = (*COLOURS[:6], "#7a5195", "#8c6d31", "#3d5a5b")
"""Without black and grey, since grey stands for what was not recorded."""
_MAX_NAMED_CLIPS = 40
_BELOW: dict[str, Any] = {
    "loc": "upper center",
    "handlelength": 1,
    "columnspacing": 1,
    "handletextpad": 0.4,
    "fontsize": 7,
}


def _colours(terms: list[str]) -> dict[str, str]:
    return {
        term: _UNKNOWN_COLOUR if term == NOT_RECORDED else fill for term, fill in zip(terms, cycle(_FILLS))
    }


def composition(statistics: Statistics) -> Figure:
    """Figure 4."""
    figure = new_figure(PAGE_INCHES, 2.8)
    panels = figure.subfigures(1, 3, squeeze=False, width_ratios=(1.2, 1, 1))[0]
    shares, rings, cloud = (panel.subplots() for panel in panels)
    _category_shares(shares, statistics)
    _scene_rings(rings, statistics)
    draw_word_cloud(cloud, subject_words(statistics.dataset), _FILLS)
    for axes, title in (
        (shares, "(a) Targets by scene"),
        (rings, "(b) Clips and frames"),
        (cloud, "(c) Subjects"),
    ):
        axes.figure.suptitle(title, fontsize=9)
    return figure


def _category_shares(axes: Axes, statistics: Statistics) -> None:
    scenes, counts = statistics.terms("scene"), statistics.count("scene", "category")
    colours = _colours(statistics.terms("category"))
    table = np.array([[counts[scene, category] for scene in scenes] for category in colours])
    shares = table / table.sum(axis=0)
    bars = [
        axes.barh(range(len(scenes)), share, 0.7, end - share, color=colour, edgecolor="white", linewidth=0.5)
        for share, end, colour in zip(shares, shares.cumsum(axis=0), colours.values(), strict=True)
    ]
    margin = max(0.5, (5 - len(scenes)) / 2)  # One scene is a bar, not a wall.
    axes.set(xlim=(0, 1), ylim=(len(scenes) - 1 + margin, -margin), xlabel="Share of clips")
    axes.set_yticks(range(len(scenes)), list(map(shortened, scenes)))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(bars, map(shortened, colours), bbox_to_anchor=(0.4, -0.2), ncols=2, **_BELOW)


def _scene_rings(axes: Axes, statistics: Statistics) -> None:
    colours = _colours(statistics.terms("scene"))
    clips, frames = Counter[str](), Counter[str]()
    for clip in statistics.clips:
        clips[clip.term("scene")] += 1
        frames[clip.term("scene")] += len(clip.frames)
    style = {"width": 0.36, "edgecolor": "white", "linewidth": 0.8}
    for counts, radius in ((frames, 1.2), (clips, 0.82)):
        if total := counts.total():
            labels = [f"{counts[scene]:,}" if counts[scene] > 0.05 * total else "" for scene in colours]
            axes.pie(
                [counts[scene] for scene in colours],
                labels=labels,
                colors=list(colours.values()),
                radius=radius,
                labeldistance=1 - 0.18 / radius,
                startangle=90,
                counterclock=False,
                wedgeprops=style,
                textprops={"ha": "center", "color": "white", "font": "DejaVu Sans-6:bold"},
            )
    axes.text(0, 0, "inner: clips\nouter: frames", ha="center", va="center", fontsize=6)
    axes.legend(
        axes.patches[: len(colours)], map(shortened, colours), bbox_to_anchor=(0.5, 0), ncols=2, **_BELOW
    )


def scale_distribution(statistics: Statistics) -> Figure:
    """Figure 8, with the sizes in single frames beside it. Logarithmic, as most objects are small."""
    figure = new_figure(PAGE_INCHES, 2.8)
    scatter, histogram = figure.subplots(1, 2, sharey=True, width_ratios=(3, 1))
    colours = _colours(statistics.terms("split"))
    if len(colours) == 1:
        colours = dict.fromkeys(colours, _FILLS[0])
    sizes = [size for clip in statistics.clips for size in clip.sizes]
    edges = np.geomspace(0.7 * min(*sizes, 0.001), 1, 31)
    marks, by_split = {}, []
    for split, colour in colours.items():
        clips = [clip for clip in statistics.clips if clip.term("split") == split and clip.sizes]
        lengths = [len(clip.frames) for clip in clips]
        ranges = [min(clip.sizes) for clip in clips], [max(clip.sizes) for clip in clips]
        scatter.vlines(lengths, *ranges, color=colour, alpha=0.3, linewidth=0.8)
        means = np.array([clip.size for clip in clips])
        marks[shortened(split)] = scatter.scatter(
            lengths, means, 18, colour, edgecolors="white", linewidths=0.4, zorder=3
        )
        by_split.append([size for clip in clips for size in clip.sizes])
    histogram.hist(
        by_split, edges.tolist(), orientation="horizontal", stacked=True, color=list(colours.values())
    )
    scatter.set(
        yscale="log",
        ylim=(edges[0], 1),
        xlabel="Annotated frames in the clip",
        ylabel="Object area / frame area",
    )
    scatter.set_xlim(0, 1.05 * max(len(clip.frames) for clip in statistics.clips))
    scatter.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:g}%"))
    scatter.yaxis.set_minor_formatter(NullFormatter())
    histogram.set_xlabel("Frames")
    for axes in (scatter, histogram):
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, steps=(1, 2, 5, 10)))
        axes.grid(axis="y")
    if len(marks) > 1:
        figure.legend(marks.values(), marks.keys(), loc="outside upper center", ncols=len(marks))
    return figure


def surround_matches(statistics: Statistics) -> Figure:
    """A bar for each clip while their names fit, and a histogram beyond that."""
    scored = [(match, item.clip) for item in statistics.subjects if (match := item.match) is not None]
    scored.sort(key=lambda pair: pair[0])
    matches = [match for match, _ in scored]
    named = len(scored) <= _MAX_NAMED_CLIPS and not any(clip.stills for _, clip in scored)
    figure = new_figure(PAGE_INCHES, 0.7 + 0.15 * max(len(scored), 4) if named else 2.2)
    axes = figure.subplots()
    if named:
        axes.barh(range(len(scored)), matches, 0.7, color=[_FILLS[match < GOOD_MATCH] for match in matches])
        axes.set_yticks(range(len(scored)), [shortened(clip.name) for _, clip in scored], fontsize=7)
        axes.set_ylim(-0.7, len(scored) - 0.3)
    else:
        counts, edges = np.histogram(matches, 40, (0, 1))
        fills = [_FILLS[bool(edge < GOOD_MATCH)] for edge in edges[:-1]]
        axes.bar(edges[:-1], counts, edges[1], align="edge", color=fills, edgecolor="white", linewidth=0.5)
        axes.set_ylabel("Clips or stills")
        axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.axvline(GOOD_MATCH, color="black", linewidth=0.6, linestyle="--")
    axes.set(xlim=(0, 1), xlabel="Match with the surroundings (0 stands out, 1 blends in)")
    return figure
