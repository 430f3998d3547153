"""The report of `vcod dataset stats`: a page, its figures, and the same numbers as JSON and CSV."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from vcod.datasets.coverage import MSVCOD_CLIPS, MSVCOD_FRAMES, coverage
from vcod.datasets.model import VOCABULARIES
from vcod.datasets.statistics import MATCHED_FRAMES, ClipStatistics, Statistics
from vcod.files import replacing
from vcod.reports import dataset_plots
from vcod.reports.pages import write_page
from vcod.reports.plots import paper_style, save_figure
from vcod.reports.spreadsheet import write_csv

SUMMARY = "dataset-stats.json"
"""Also the sign that a folder holds this report, which may then be written again."""


class Overview(NamedTuple):
    """A row of the paper's Table 1."""

    name: str
    clips: int
    frames: int
    object_types: int | None
    boxes: bool
    masks: bool
    instances: bool
    categories: bool
    split: bool


_PUBLISHED = (
    Overview("CAD", 9, 191, 1, False, True, False, False, False),
    Overview("MoCA", 141, 7617, 1, True, False, False, False, False),
    Overview("MoCA-Mask", 87, 5750, 1, True, True, False, True, True),
    Overview("MSVCOD", MSVCOD_CLIPS, MSVCOD_FRAMES, 4, True, True, True, True, True),
)


def overview(statistics: Statistics) -> Overview:
    ids = {object_id for clip in statistics.clips for frame in clip.frames for object_id in frame.object_ids}
    has_masks = any(frame.labelled for _, frame in statistics.dataset.samples())
    return Overview(
        statistics.dataset.name,
        sum(not clip.stills for clip in statistics.dataset.clips),
        statistics.annotated_frames,
        len(statistics.categories) or None,
        boxes=bool(ids),
        masks=has_masks,
        instances=has_masks and len(ids) > 1,
        categories=bool(statistics.categories),
        split=len({clip.split for clip in statistics.dataset.clips} - {None}) > 1,
    )


def write_report(statistics: Statistics, folder: Path) -> Path:
    """Returns the page."""
    rows = [_clip_row(clip) for clip in statistics.clips]
    motions = dict.fromkeys([*VOCABULARIES["motion"], *statistics.terms("motion")])
    counts, splits = statistics.count("motion", "split"), statistics.terms("split")
    summary = {
        "version": 1,
        "overview": overview(statistics)._asdict(),
        "motion": {motion: {split: counts[motion, split] for split in splits} for motion in motions},
        "rules": [asdict(rule) for rule in coverage(statistics)],
        "clips": rows,
    }
    with replacing(folder / SUMMARY) as partial:
        partial.write_text(json.dumps(summary, indent=1), encoding="ascii")
    write_csv(folder / "clips.csv", list(rows[0]), [list(row.values()) for row in rows])
    write_page(
        folder / "index.html",
        "dataset.html",
        **summary,
        dataset=statistics.dataset,
        splits=splits,
        published=[row._asdict() for row in _PUBLISHED],
        figures=_write_figures(statistics, folder),
        summary_file=SUMMARY,
        matched_frames=MATCHED_FRAMES,
    )
    return folder / "index.html"


def _clip_row(item: ClipStatistics) -> dict[str, object]:
    return {
        "clip": item.clip.name,
        **{attribute: item.clip.attributes.get(attribute) for attribute in VOCABULARIES},
        "stills": item.clip.stills,
        "frames": len(item.clip.frames),
        "annotated": len(item.frames),
        "objects": item.most_objects,
        "size": item.size,
        "scale_change": item.scale_change,
        "elongation": item.elongation,
        "match": item.match,
    }


def _write_figures(statistics: Statistics, folder: Path) -> list[str]:
    """The stems of those that the data allows."""
    plots = {"composition": dataset_plots.composition}
    if any(clip.sizes for clip in statistics.clips):
        plots["scale"] = dataset_plots.scale_distribution
    if any(clip.match is not None for clip in statistics.clips):
        plots["match"] = dataset_plots.surround_matches
    with paper_style():
        for stem, plot in plots.items():
            save_figure(plot(statistics), folder / stem)
    return list(plots)
