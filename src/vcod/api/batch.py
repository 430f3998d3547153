"""Runs a job for each of many clips into one folder, where one bad clip never stops the others."""

import errno
import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from vcod.api.inputs import Failure, Inputs
from vcod.api.jobs import ClipError, Job
from vcod.detection.records import FrameRecord, read_records
from vcod.errors import VcodError
from vcod.files import remove_partial_files
from vcod.progress import Progress
from vcod.reports.detect import EVENTS, PAGE, write_report
from vcod.reports.detect_files import ASSETS, ClipFiles, ClipSummary

logger = logging.getLogger(__name__)

Outcome: TypeAlias = ClipSummary | Failure
Runner: TypeAlias = Callable[[Sequence[Job]], Iterable[tuple[Job, Outcome]]]
"""Does jobs, in any order."""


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


def run_batch(inputs: Inputs, out: Path, settings: object, run: Runner) -> Results:
    """Have a job `run` for each source, then write the report. `Job.of` says what `settings` are."""
    for failure in inputs.failures:
        logger.error("%s", failure.message)
    if not inputs.sources:
        return Results(out, [], list(inputs.failures))
    jobs = [Job.of(source, settings) for source in inputs.sources]
    outcomes: dict[str, Outcome] = {}

    def report() -> Results:
        ordered = [outcomes.get(source.name) for source in inputs.sources]
        failures = [*inputs.failures, *(one for one in ordered if isinstance(one, Failure))]
        write_report(out, [failure.message for failure in failures])
        return Results(out, [one for one in ordered if isinstance(one, ClipSummary)], failures)

    try:
        _claim(out)
        try:
            for job, outcome in run(jobs):
                outcomes[job.source.name] = outcome
                _announce(outcome)
        except BaseException:  # After Ctrl-C too, so that the finished clips can be looked at.
            with suppress(OSError):
                report()
            raise
        return report()
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        place = out if str(out) in str(error.filename or out) else error.filename  # Such as the cache.
        raise VcodError(
            f"the disk is full, and {place} could not be written. Finished work is kept: "
            "make room, and run the same command again to go on"
        ) from error


def attempt(work: Callable[[], ClipSummary], job: Job) -> Outcome:
    """The errors of the models or the disk would meet every clip, so only they end the batch."""
    try:
        return work()
    except ClipError as error:
        return Failure(job.source.path, str(error))
    except (VcodError, OSError):
        raise
    except Exception as error:
        logger.debug("%s failed", job.source.name, exc_info=True)
        cause = f"{type(error).__name__}: {' '.join(str(error).split())}"
        return Failure(job.source.path, f"{job.source.path or job.source.name}: vcod failed on it ({cause})")


def in_turn(process: Callable[[Job, Progress], ClipSummary], progress: Progress) -> Runner:
    """Does the jobs one after another, in this process."""

    def run(jobs: Sequence[Job]) -> Iterator[tuple[Job, Outcome]]:
        for place, job in enumerate(jobs, 1):
            suffix = f" ({place} of {len(jobs)})" * (len(jobs) > 1)

            def show(task: str, done: int, total: int | None, suffix: str = suffix) -> None:
                progress(task + suffix, done, total)

            yield job, attempt(partial(process, job, show), job)

    return run


def _announce(outcome: Outcome) -> None:
    if isinstance(outcome, Failure):
        logger.error("%s", outcome.message)
        return
    for loss in outcome.losses:
        logger.warning("%s", loss)


def _claim(out: Path) -> None:
    if out.is_file():
        raise VcodError(f"{out} is a file, and the output must be a folder")
    if not (out / ASSETS).exists():
        for path in filter(Path.exists, (out / PAGE, out / EVENTS)):
            raise VcodError(f"the report would replace {path}: choose another output folder")
    (out / ASSETS).mkdir(parents=True, exist_ok=True)
    remove_partial_files(out)
