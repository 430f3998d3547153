"""`vcod simulate`: the labelling pipeline, with ground truth standing in for the person."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from vcod.annotation.outcomes import Outcome
from vcod.annotation.schedules import Schedule
from vcod.annotation.simulation import simulate_clips
from vcod.datasets import Dataset, open_dataset
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.listing import list_entries
from vcod.pipeline.inputs.found import Failure
from vcod.progress import Progress, silent
from vcod.reports.simulation import PLOT, SUMMARY, is_summary, write_plot, write_summary
from vcod.tracking import ObjectTracker, Segmenter
from vcod.words import counted

logger = logging.getLogger(__name__)

SCHEDULES = ("paper", "guided", "even")


@dataclass(frozen=True)
class Simulation:
    schedules: dict[str, Outcome]
    failures: list[Failure]
    """The clips that could not be read, and are in no figure."""
    plot: Path | None


def simulate(
    dataset: PathLike | Dataset,
    *,
    json: PathLike | None = None,
    out: PathLike | None = None,
    schedules: Iterable[str] = SCHEDULES,
    budget: bool = True,
    device: str = "auto",
    tracker: ObjectTracker | None = None,
    progress: Progress = silent,
) -> Simulation:
    """Label every clip under each schedule, and measure the masks drawn and the IoU reached.

    Args:
        json: A file for the figures.
        out: A folder for the figures, their plot, and the masks as `<schedule>/<clip>/<frame>.png`.
        schedules: Beside `guided`, `even` draws as many masks as it in each clip.
        budget: `guided` shares out two thirds of the paper's masks among the clips. Otherwise each clip
            stops by itself, as in the studio.
        tracker: Another propagator than SAM 2.1 tiny.
    """
    chosen = _schedules(schedules)
    source = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    clips = [c for c in source.clips if not c.stills and any(frame.image for frame in c.labelled_frames)]
    if not clips:
        raise VcodError(f"{source.root} has no video clip with both images and masks")
    if left_out := len(source.clips) - len(clips):
        logger.warning("left out %s of stills, or without images or masks", counted(left_out, "clip"))
    folder, file = None if out is None else Path(out), None if json is None else Path(json)
    _check_outputs(source, folder, file)
    if folder:
        write_summary(folder / SUMMARY, {})  # Marks the folder as ours, so that a failed run can be repeated.

    outcomes, faults = simulate_clips(
        clips, chosen, budget, tracker or Segmenter(device=device), folder, progress
    )
    failures = [Failure(source.root, fault) for fault in faults]
    for path in filter(None, (file, folder and folder / SUMMARY)):
        write_summary(path, outcomes)
    return Simulation(outcomes, failures, folder and write_plot(folder, outcomes))


def _schedules(names: Iterable[str]) -> list[Schedule]:
    given = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    if not given or not set(given) <= set(Schedule):
        raise VcodError(f"choose schedules from {', '.join(Schedule)}, not {given}")
    return [Schedule(name) for name in given]


def _check_outputs(dataset: Dataset, folder: Path | None, file: Path | None) -> None:
    """Before any work. Nothing is replaced but an earlier simulation's results."""
    root = dataset.root.resolve()
    if folder and (folder.resolve().is_relative_to(root) or root.is_relative_to(folder.resolve())):
        raise VcodError(f"{folder} overlaps the data set, which is never changed: choose another folder")
    if folder and folder.exists() and not is_summary(folder / SUMMARY):
        ours = {*Schedule, SUMMARY, f"{PLOT}.svg", f"{PLOT}.pdf"}
        if folder.is_file() or any(entry.name in ours for entry in list_entries(folder)):
            raise VcodError(f"the results would replace what is in {folder}: choose another folder")
    if file and file.is_dir():
        raise VcodError(f"{file} is a folder, but the figures need a file")
    if file and file.exists() and file.resolve().is_relative_to(root) and not is_summary(file):
        raise VcodError(f"{file} is part of the data set and would be overwritten: choose another file")
