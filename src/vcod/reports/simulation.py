"""A simulation's figures as JSON, and their plot."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from vcod.annotation.outcomes import Outcome
from vcod.annotation.schedules import Schedule
from vcod.files import replacing
from vcod.reports.plots import COLOURS, PAGE_INCHES, new_figure, paper_style, save_figure

SUMMARY = "simulation.json"
PLOT = "quality"
VERSION = 1

_STYLES = {
    name: {"color": colour, "marker": marker}
    for name, colour, marker in zip(Schedule, COLOURS, "os^", strict=False)
}


def write_summary(path: Path, outcomes: Mapping[str, Outcome]) -> None:
    schedules = {
        name: {
            **{
                key: getattr(outcome, key)
                for key in ("iou", "drawn", "frames", "preselected_iou", "iou_by_frame", "curve")
            },
            "clips": {clip: {"drawn": found.drawn, **asdict(found)} for clip, found in outcome.clips.items()},
        }
        for name, outcome in outcomes.items()
    }
    with replacing(path) as partial:
        partial.write_text(json.dumps({"version": VERSION, "schedules": schedules}, indent=1) + "\n")


def is_summary(path: Path) -> bool:
    try:
        return set(json.loads(path.read_bytes())) == {"version", "schedules"}
    except (OSError, ValueError, TypeError):
        return False


def write_plot(folder: Path, outcomes: Mapping[str, Outcome]) -> Path:
    """Quality against masks drawn, over all clips and for each. Returns the SVG, with a PDF beside it."""
    with paper_style():
        figure = new_figure(PAGE_INCHES, 2.9)
        overall, by_clip = figure.subplots(1, 2)
        for name in next(iter(outcomes.values())).clips:
            clips = (outcome.clips[name] for outcome in outcomes.values())
            points = sorted((100 * clip.drawn / clip.frames, clip.iou) for clip in clips)
            by_clip.plot(*zip(*points, strict=True), color="#cccccc", linewidth=0.6)
        for name, outcome in outcomes.items():
            style = _STYLES[Schedule(name)]
            overall.plot(*zip(*outcome.curve, strict=True), ".-", color=style["color"], linewidth=1)
            label = f"{name}: {outcome.iou:.3f} with {outcome.drawn:,} drawn"
            overall.plot(outcome.drawn, outcome.iou, linestyle="", label=label, **style)
            points = [(100 * clip.drawn / clip.frames, clip.iou) for clip in outcome.clips.values()]
            by_clip.plot(*zip(*points, strict=True), linestyle="", markersize=4, **style)
        overall.set(title="All clips", xlabel="Masks drawn", ylabel="IoU")
        overall.locator_params("x", integer=True)
        figure.legend(loc="outside lower center", ncols=len(outcomes))
        by_clip.set(title="Each clip", xlabel="Frames drawn (%)", ylabel="IoU")
        for axes in (overall, by_clip):
            axes.set_xlim(0, 1.03 * axes.get_xlim()[1])
            axes.grid()
        save_figure(figure, folder / PLOT)
    return folder / f"{PLOT}.svg"
