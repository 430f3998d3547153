"""Detection in one clip, from its source to its files. It is the same here and on a cluster's workers."""

import logging
import uuid
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from vcod.concurrency import write_behind
from vcod.detection.detections import FrameDetections
from vcod.detection.detector import Detector
from vcod.errors import VcodError
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.media.source import Source
from vcod.pipeline.clip_writer import ClipWriter, located
from vcod.pipeline.jobs import ClipError, ClipJob, Work
from vcod.pipeline.results import version_1
from vcod.pipeline.results.clip_folder import ClipFolder
from vcod.pipeline.resume_state import ResumeState
from vcod.progress import Progress, silent
from vcod.reports.detect_files import ClipFiles, ClipSummary

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ClipOptions:
    """Those of `vcod.detect` that are not its detector's."""

    out: Path
    fps: float | None
    """None takes every frame."""
    events_only: bool


def detect_work(detector: Detector, options: ClipOptions) -> Work:
    """Nothing shows that a user's own code is what an earlier run had, so its results are made anew."""
    settings, fps, events_only = detector.settings, options.fps, options.events_only
    if detector.is_custom:
        return Work("detect", uuid.uuid4(), None)
    in_version_1 = version_1.detect_settings(settings, fps, events_only)
    return Work("detect", (settings.identity(), fps), in_version_1, (settings.device, events_only))


def detect_clip(
    detector: Detector, options: ClipOptions, job: ClipJob, progress: Progress = silent
) -> ClipSummary:
    """Does only what earlier attempts at the job have left, and ends with the files of an unbroken run."""
    source, files = job.source, ClipFiles(options.out, job.source.name)
    folder = ClipFolder(files)
    resume_state = ResumeState(
        files.resume_state, job.key, [source, folder, detector.predictor, detector.tracker]
    )
    with folder.holding(job):
        if summary := folder.finished_summary(job, needs_pngs=not options.events_only):
            if (moved := located(summary, source)) != summary:
                moved.save(files.summary)
            folder.remove_work()
            return moved
        job.check_footage()
        saved = resume_state.load()
        if saved and saved[1].rewind():
            (pipeline, had_losses), writer = saved
            logger.info("%s: going on after %d frames", source.name, writer.summary.frames)
        else:
            pipeline, had_losses = detector.pipeline(source.stills), False
            writer = ClipWriter(folder, job, events_only=options.events_only)
        total = source.estimate_count(options.fps)

        def frozen() -> bytes:
            """What stands for a pause. It is empty if it is too soon to save again."""
            is_due = resume_state.is_due and not detector.is_custom
            return resume_state.freeze((pipeline, had_losses or bool(source.losses))) if is_due else b""

        def write(item: FrameDetections | bytes) -> None:
            if isinstance(item, bytes):
                writer.pause()
                if item:
                    resume_state.save(item, resume_state.freeze(writer))
                return
            if writer.summary.frames == 0:
                _warn_of_idle_regions(source, item.frame, detector.settings.ignore)
            writer.add(item)
            progress(source.name, writer.summary.frames, total and max(total, writer.summary.frames))

        progress(source.name, writer.summary.frames, total)
        frames = _frames(source, options.fps, pipeline.next_number, seeks=not had_losses)
        with writer.writing(), closing(pipeline.advance(frames)) as answers:
            write_behind((found or frozen() for found in answers), write)
        return writer.summary


def _frames(source: Source, fps: float | None, start: int, seeks: bool) -> Iterator[Frame]:
    """The frames from a number on. Unless it `seeks` the earlier ones are read too, for their losses."""
    try:
        yield from (one for one in source.frames(fps, start=start if seeks else 0) if one.number >= start)
    except (VcodError, OSError) as error:  # Those of the detector or the disk end the whole run.
        raise ClipError(str(error)) from error


def _warn_of_idle_regions(source: Source, frame: Frame, ignored: Sequence[Sequence[float]]) -> None:
    for box in ignored:
        if frame.pixels[Box(*box).window].size == 0:
            logger.warning("%s: the region to ignore, %s, is outside the picture", source.name, box)
