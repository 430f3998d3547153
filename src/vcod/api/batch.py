"""Runs a job over many clips into one folder: bad clips are named, and an interrupted run resumes."""

import hashlib
import logging
import uuid
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from vcod.api.clip_writer import ClipError
from vcod.api.inputs import Failure, Inputs
from vcod.detection.records import FrameRecord, read_records
from vcod.errors import VcodError
from vcod.media.source import Source
from vcod.reports.detect import EVENTS, PAGE, write_report
from vcod.reports.detect_files import ASSETS, ClipFiles, ClipSummary

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Results:
    out: Path
    clips: list[ClipSummary]
    """Those of this run, each with its events."""
    failures: list[Failure]

    @property
    def report(self) -> Path:
        return self.out / PAGE

    @property
    def is_complete(self) -> bool:
        """Whether every input was read to its end without loss."""
        return not self.failures and not any(clip.losses for clip in self.clips)

    def records(self, clip: ClipSummary) -> Iterator[FrameRecord]:
        """A clip's objects, frame by frame."""
        return read_records(ClipFiles(self.out, clip.name).records)


def run_batch(
    inputs: Inputs, out: Path, settings: object, process: Callable[[Source, str], ClipSummary]
) -> Results:
    """Call `process` with each source and a job name for its `ClipWriter`, then write the report.

    A job keeps its name until the batch is over, or until its files or the `repr` of `settings` change.
    """
    results = Results(out, [], list(inputs.failures))
    for failure in results.failures:
        logger.error("%s", failure.message)
    if not inputs.sources:
        return results
    _claim(out)
    marker = out / ASSETS / "unfinished"
    if not marker.exists():
        marker.write_text(uuid.uuid4().hex)
    batch = (marker.read_text(), version("vcod"), settings)
    try:
        for source in inputs.sources:
            try:
                clip = process(source, _job_name(batch, source))
            except ClipError as error:
                logger.error("%s", error)
                results.failures.append(Failure(source.path, str(error)))
                continue
            for loss in clip.losses:
                logger.warning("%s", loss)
            results.clips.append(clip)
    finally:  # After Ctrl-C too, so that the finished clips can be looked at.
        write_report(out, [failure.message for failure in results.failures])
    marker.unlink(missing_ok=True)
    return results


def file_stamps(paths: Iterable[Path]) -> list[tuple[str, int, int]]:
    """What changes when any of these files does."""
    present = ((path, path.stat()) for path in paths if path.is_file())
    return [(str(path.absolute()), stat.st_size, stat.st_mtime_ns) for path, stat in present]


def _job_name(batch: object, source: Source) -> str:
    # Nothing shows that an array is the one that an earlier run had.
    content = file_stamps(source.files) or uuid.uuid4()
    return hashlib.sha256(ascii((batch, source.stills, content)).encode()).hexdigest()


def _claim(out: Path) -> None:
    if out.is_file():
        raise VcodError(f"{out} is a file, and the output must be a folder")
    if not (out / ASSETS).exists():
        for path in filter(Path.exists, (out / PAGE, out / EVENTS)):
            raise VcodError(f"the report would replace {path}: choose another output folder")
    (out / ASSETS).mkdir(parents=True, exist_ok=True)
