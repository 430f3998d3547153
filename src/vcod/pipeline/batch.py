"""Runs a job for each of many clips into one folder, where one bad clip never stops the others."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TypeAlias

from vcod.detection.drawing import contact_sheet
from vcod.detection.records import FrameRecord, read_records
from vcod.errors import VcodError
from vcod.files import explaining_full_disk
from vcod.media.images import read_image
from vcod.pipeline.inputs.found import Failure, Inputs, Skipped
from vcod.pipeline.jobs import ClipError, ClipJob, Work
from vcod.pipeline.results.folder import ResultsFolder
from vcod.progress import Progress
from vcod.reports.detect import PAGE
from vcod.reports.detect_files import ClipFiles, ClipSummary

logger = logging.getLogger(__name__)

_CLIPS_SHOWN = 9

Outcome: TypeAlias = ClipSummary | Failure
Runner: TypeAlias = Callable[[Sequence[ClipJob]], Iterable[tuple[ClipJob, Outcome]]]
"""Does jobs, in any order."""


@dataclass(frozen=True)
class Results:
    out: Path
    clips: list[ClipSummary]
    """Those of this run, each with its events."""
    failures: list[Failure]
    """The inputs that could not be processed, and any file of the report that could not be replaced."""
    skipped: list[Skipped] = field(default_factory=list)
    """The files among the inputs that are not footage."""

    @property
    def report(self) -> Path:
        return self.out / PAGE

    @property
    def is_complete(self) -> bool:
        """Whether every input was read to its end without loss."""
        return not self.failures and not any(clip.losses for clip in self.clips)

    def _repr_png_(self) -> bytes | None:
        """In a notebook: the best frames of the clips with the most events."""
        busiest = sorted(self.clips, key=lambda clip: -len(clip.events))[:_CLIPS_SHOWN]
        posters = [(read_image(ClipFiles(self.out, clip.name).poster), clip.name) for clip in busiest]
        return contact_sheet(posters) if posters else None

    def records(self, clip: ClipSummary) -> Iterator[FrameRecord]:
        """A clip's objects, frame by frame."""
        return read_records(ClipFiles(self.out, clip.name).records)


def run_batch(inputs: Inputs, out: Path, work: Work, run: Runner, progress: Progress) -> Results:
    """Have a job `run` for each source, and report on the whole folder."""
    for failure in inputs.failures:
        logger.error("%s", failure.message)
    folder, outcomes = ResultsFolder(out), dict[str, Outcome]()

    def report() -> list[Failure]:
        return folder.report(
            {name: one.message for name, one in outcomes.items() if isinstance(one, Failure)}
        )

    with explaining_full_disk(out, "run the same command again to go on"):
        jobs = folder.enter(inputs, work, progress)
        try:
            if jobs:
                report()  # So that even a kill leaves a report that names what is still to do.
                for job, outcome in run(jobs):
                    outcomes[job.source.name] = outcome
                    _announce(outcome)
        except BaseException:  # After Ctrl-C too, so that the finished clips can be looked at.
            with suppress(OSError):
                report()
            raise
        unwritten = report()
    for failure in unwritten:
        _announce(failure)
    ordered = [outcomes[source.name] for source in inputs.sources]
    failures = [*inputs.failures, *(one for one in ordered if isinstance(one, Failure)), *unwritten]
    return Results(out, [one for one in ordered if isinstance(one, ClipSummary)], failures, inputs.skipped)


def attempt(work: Callable[[], ClipSummary], job: ClipJob) -> Outcome:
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


def in_turn(process: Callable[[ClipJob, Progress], ClipSummary], progress: Progress) -> Runner:
    """Does the jobs one after another, in this process."""

    def run(jobs: Sequence[ClipJob]) -> Iterator[tuple[ClipJob, Outcome]]:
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
