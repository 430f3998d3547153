"""Who may write a clip's results, and whether they are already there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from vcod.api.jobs import ClipError, Job
from vcod.detection.records import read_records
from vcod.files import remove_partial_files
from vcod.reports.detect_files import ClipFiles, ClipSummary

# A killed run's processes may take a moment to let go.
_LOCK_WAIT_SECONDS = 5


@contextmanager
def holding(files: ClipFiles, job: Job) -> Iterator[None]:
    """The sole right to a clip's files. Refused if another run has it, or if vcod did not write them."""
    label = job.source.path or files.name
    if not files.summary.exists():
        for path in filter(Path.exists, [files.records, files.overlay, *files.pngs()]):
            raise ClipError(f"{label}: its results would replace {path}: choose another output folder")
    try:
        lock = FileLock(files.lock).acquire(_LOCK_WAIT_SECONDS)
    except Timeout:
        raise ClipError(f"{label}: another run is writing its results into {files.out}") from None
    with lock:
        yield


def finished_summary(files: ClipFiles, job: Job) -> ClipSummary | None:
    """That of an earlier run, if it did this very job and all its results are still there."""
    summary = ClipSummary.load(files.summary) if files.summary.exists() else None
    if not (summary and summary.finished and summary.job == job.name):
        return None
    if not has_frames(files, files.records, summary) or (summary.has_overlay and not files.overlay.exists()):
        return None
    remove_work(files)  # The earlier run may have been killed at its very end.
    return summary


def has_frames(files: ClipFiles, records: Path, summary: ClipSummary) -> bool:
    """Whether as many records as the summary counts are there, with their PNGs."""
    with suppress(FileNotFoundError, ValidationError):
        names = [one.frame for _, one in zip(range(summary.frames), read_records(records), strict=False)]
        masks = map(files.mask, names if summary.has_overlay else ())
        return len(names) == summary.frames and all(map(Path.exists, masks))
    return False


def remove_results(files: ClipFiles) -> None:
    """All but the summary, which marks whatever a kill leaves here as ours."""
    remove_work(files)
    remove_partial_files(files.masks)
    pictures = (path for path in files.assets.glob("*") if path not in (files.summary, files.lock))
    for path in [files.records, files.overlay, *files.pngs(), *pictures]:
        path.unlink(missing_ok=True)
    with suppress(OSError):  # It stays if the user keeps something in it.
        files.masks.rmdir()


def remove_work(files: ClipFiles) -> None:
    if files.work.exists():
        shutil.rmtree(files.work)
