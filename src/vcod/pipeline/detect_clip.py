"""Detection in one clip, from its source to its files. It is the same here and on a cluster's workers."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from vcod.detection.pairs import PairDetector
from vcod.detection.settings import Settings
from vcod.detection.sweep import Answer, Sweep
from vcod.errors import VcodError
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.media.source import Source
from vcod.overlap import write_behind
from vcod.pipeline.bookmarks import Bookmark
from vcod.pipeline.clip_writer import ClipWriter, located
from vcod.pipeline.jobs import ClipError, Job
from vcod.pipeline.results.clip_folder import ClipFolder
from vcod.progress import Progress, silent
from vcod.reports.detect_files import ClipFiles, ClipSummary

logger = logging.getLogger(__name__)


def detect_clip(
    detector: PairDetector, settings: Settings, out: Path, job: Job, progress: Progress = silent
) -> ClipSummary:
    """Does only what earlier attempts at the job have left, and ends with the files of an unbroken run."""
    source, files = job.source, ClipFiles(out, job.source.name)
    folder = ClipFolder(files)
    live: dict[type, Callable[[], object]] = {
        Source: lambda: source,
        ClipFolder: lambda: folder,
        PairDetector: lambda: detector,
    }
    bookmark = Bookmark(files.bookmark, job.key, live | detector.models())
    with folder.holding(job):
        if summary := folder.finished_summary(job, needs_pngs=not settings.events_only):
            if (moved := located(summary, source)) != summary:
                moved.save(files.summary)
            folder.remove_work()
            return moved
        job.check_footage()
        saved = bookmark.load()
        if saved and saved[1].rewind():
            (sweep, had_losses), writer = saved
            logger.info("%s: going on after %d frames", source.name, writer.summary.frames)
        else:
            sweep, had_losses = Sweep(detector, source.stills, settings.threshold, settings.ignore), False
            writer = ClipWriter(folder, job, events_only=settings.events_only)
        total = source.estimate_count(settings.fps)

        def answers_and_pauses() -> Iterator[Answer | bytes]:
            """A pause comes as the frozen sweep, which is empty if it is too soon to save again."""
            for answer in answers:
                if answer:
                    yield answer
                else:
                    yield (
                        bookmark.freeze((sweep, had_losses or bool(source.losses)))
                        if bookmark.is_due
                        else b""
                    )

        def write(item: Answer | bytes) -> None:
            if isinstance(item, bytes):
                writer.pause()
                if item:
                    bookmark.save(item, bookmark.freeze(writer))
                return
            if writer.summary.frames == 0:
                _warn_of_idle_regions(source, item.findings.frame, settings.ignore)
            writer.add(*item)
            progress(source.name, writer.summary.frames, total and max(total, writer.summary.frames))

        progress(source.name, writer.summary.frames, total)
        frames = _frames(source, settings.fps, sweep.next_number, seeks=not had_losses)
        with writer.writing(), closing(sweep.advance(frames)) as answers:
            write_behind(answers_and_pauses(), write)
        return writer.summary


def _frames(source: Source, fps: float | None, start: int, seeks: bool) -> Iterator[Frame]:
    """The frames from a number on. Unless it `seeks` the earlier ones are read too, for their losses."""
    try:
        yield from (one for one in source.frames(fps, start=start if seeks else 0) if one.number >= start)
    except (VcodError, OSError) as error:  # Those of the detector or the disk end the whole run.
        raise ClipError(str(error)) from error


def _warn_of_idle_regions(source: Source, frame: Frame, ignored: Sequence[Box]) -> None:
    for box in ignored:
        if frame.pixels[box.window].size == 0:
            logger.warning("%s: the region to ignore, %s, is outside the picture", source.name, tuple(box))
