"""The data set tools. None changes the data set it is given, or replaces a file that it did not write."""

import logging
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from vcod.datasets import Dataset, checking, converting, open_dataset, splitting, statistics, with_attributes
from vcod.datasets.checking import Check
from vcod.datasets.splitting import Split
from vcod.datasets.statistics import Statistics
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.listing import list_entries
from vcod.progress import Progress, silent
from vcod.reports.spreadsheet import write_csv

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Conversion:
    folder: Path
    dropped: list[str]
    """What the format could not hold, as phrases such as `object ids (12 frames)`."""


@dataclass(frozen=True)
class StatisticsReport:
    statistics: Statistics
    page: Path


def check_dataset(
    dataset: PathLike | Dataset, *, attributes: PathLike | None = None, progress: Progress = silent
) -> Check:
    """Find missing, mismatched and unreadable files, odd and empty masks, and leaks between splits."""
    return checking.check(_opened(dataset, attributes), progress)


def convert_dataset(
    dataset: PathLike | Dataset,
    to: str,
    out: PathLike,
    *,
    attributes: PathLike | None = None,
    progress: Progress = silent,
) -> Conversion:
    """Write a copy, with its images, into a new or empty folder, and read it back to see what was dropped."""
    source = _opened(dataset, attributes)
    folder = _outside(Path(out), source)
    if source.layout == "project" and not any(frame.labelled for _, frame in source.samples()):
        raise VcodError(f"{source.root}: no frame has an approved mask for every object yet")
    dropped = converting.write_dataset(source, to, folder, progress)
    for loss in dropped:
        logger.warning("%s dropped %s", to, loss)
    return Conversion(folder, dropped)


def split_dataset(
    dataset: PathLike | Dataset,
    out: PathLike | None = None,
    *,
    test_fraction: float = 0.25,
    seed: int = 0,
    attributes: PathLike | None = None,
    progress: Progress = silent,
) -> Split:
    """Assign clips to train and test, stratified by scene and category, keeping each source video together.

    `out` is a new CSV file, which any command then takes as its `attributes`.
    """
    source = _opened(dataset, attributes)
    if out and _outside(Path(out), source).exists():
        raise VcodError(f"{out} already exists: choose another file")
    if any(clip.split == "test" for clip in source.clips):
        logger.warning("%s already has a test set, which this split mixes with the rest", source.name)
    result = splitting.split(source, test_fraction, seed, progress)
    if out:
        write_csv(Path(out), *result.table())
    return result


def describe_dataset(
    dataset: PathLike | Dataset,
    out: PathLike | None = None,
    *,
    attributes: PathLike | None = None,
    progress: Progress = silent,
) -> StatisticsReport:
    """Measure a data set and write its report, by default into `<name>-stats` in the current folder."""
    from vcod.reports.dataset import SUMMARY, write_report  # Only this tool waits for Matplotlib to load.

    def is_free(folder: Path) -> bool:
        return not folder.exists() or (
            folder.is_dir() and ((folder / SUMMARY).is_file() or not list_entries(folder))
        )

    source = _opened(dataset, attributes)
    if out is None:
        home = source.root.resolve().parent if _is_inside(Path.cwd(), source) else Path()
        # Two data sets can share a name, as `train` does, so an earlier report is left alone.
        names = (f"{source.name}-stats{f'-{number}' if number > 1 else ''}" for number in count(1))
        out = next(home / name for name in names if not (home / name).exists())
    if not is_free(folder := _outside(Path(out), source)):
        raise VcodError(f"{out} holds something other than an earlier report: choose a new or empty folder")
    measured = statistics.measure(source, progress)
    return StatisticsReport(measured, write_report(measured, folder))


def _opened(dataset: PathLike | Dataset, attributes: PathLike | None) -> Dataset:
    opened = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
    return with_attributes(opened, Path(attributes)) if attributes else opened


def _is_inside(path: Path, dataset: Dataset) -> bool:
    return path.resolve().is_relative_to(dataset.root.resolve())


def _outside(path: Path, dataset: Dataset) -> Path:
    if _is_inside(path, dataset):
        raise VcodError(f"{path} is inside the data set, which is never changed: choose a place outside it")
    return path
