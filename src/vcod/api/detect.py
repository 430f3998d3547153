"""Finding camouflaged objects, from inputs to report."""

import logging
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, Protocol

from vcod.api.batch import Results, file_stamps, run_batch
from vcod.api.clip_writer import ClipError, ClipWriter
from vcod.api.inputs import Input, find_sources
from vcod.arrays import Probability
from vcod.detection.findings import Findings
from vcod.detection.identities import Linker
from vcod.detection.objects import find_blobs, owned_blobs
from vcod.detection.observer import Observer
from vcod.detection.online import OnlineDetector, PairDetector
from vcod.detection.prediction import Prediction
from vcod.detection.records import FrameRecord
from vcod.detection.whole_clip import WholeClipDetector
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.media.source import DEFAULT_FPS, Source
from vcod.overlap import reading_ahead, write_behind
from vcod.progress import Progress, silent
from vcod.reports.detect_files import ClipSummary

logger = logging.getLogger(__name__)


class Detector(Protocol):
    def predict(self, frames: Iterable[Frame], *, stills: bool = False) -> Iterator[Prediction]:
        """One prediction for each frame, in order."""


@dataclass(frozen=True)
class Settings:
    fps: float | None = DEFAULT_FPS
    """None takes every frame."""
    threshold: float = 0.5
    ignore: tuple[Box, ...] = ()
    events_only: bool = False
    model: object = None
    """Whatever tells one detector from another, so that a run never resumes with a different one."""

    def __post_init__(self) -> None:
        if self.fps is not None and not 0 < self.fps < math.inf:
            raise VcodError(f"fps must be above 0, or 'all', not {self.fps}")
        if not 0 < self.threshold <= 1:
            raise VcodError(f"the threshold must be above 0 and at most 1, not {self.threshold}")
        for box in self.ignore:
            if not all(map(math.isfinite, box)) or min(box.width, box.height) < 1:
                raise VcodError(f"a region to ignore is x, y, width and height in pixels, not {tuple(box)}")


def detect(
    inputs: Input | Iterable[Input],
    out: PathLike,
    *,
    mode: Literal["best", "fast", "pairs"] = "best",
    fps: float | Literal["all"] = DEFAULT_FPS,
    stills: bool = False,
    weights: str | Path = "small",
    backbone: str | Path | None = None,
    tracker: str | Path = "small",
    device: str = "auto",
    threshold: float = 0.5,
    ignore: Sequence[tuple[float, float, float, float]] = (),
    events_only: bool = False,
    progress: Progress = silent,
) -> Results:
    """Find camouflaged objects, and write masks, overlay videos, events and a report into `out`.

    An input that cannot be read is logged and listed in the result's `failures`, and the rest go on.

    Args:
        inputs: Videos, images, folders, data sets, or uint8 RGB arrays shaped ([frames,] height, width, 3).
        mode: `best` follows objects through the clip. `fast` answers each frame as it comes. `pairs` is
            the network alone, as the paper runs it.
        fps: The rate at which videos are sampled.
        stills: The images in a folder or array are unrelated, and not the frames of a clip.
        weights: The name of shipped weights, or the path of your own.
        backbone: A folder with the pretrained backbone, for a machine that cannot reach the hub.
        tracker: For `best`: a SAM 2.1 model, as for `track`.
        threshold: The probability from which a pixel belongs to an object. The PNGs do not depend on it.
        ignore: Regions (x, y, width, height), in pixels, whose probability is set to 0.
        events_only: Write no PNGs and no overlay videos.
    """
    if mode not in ("best", "fast", "pairs"):
        raise VcodError(f"the mode must be 'best', 'fast' or 'pairs', not {mode!r}")
    observer = Observer(weights, device, backbone)
    settings = Settings(
        fps=None if fps == "all" else fps,
        threshold=threshold,
        ignore=tuple(Box(*region) for region in ignore),
        events_only=events_only,
        model=(mode, file_stamps([observer.checkpoint.path]), str(backbone), str(tracker)),
    )
    detector = {
        "best": WholeClipDetector(observer, tracker, settings.ignore),
        "fast": OnlineDetector(observer),
        "pairs": PairDetector(observer),
    }[mode]
    return detect_with(detector, inputs, Path(out), settings, stills, progress)


def detect_with(
    detector: Detector,
    inputs: Input | Iterable[Input],
    out: Path,
    settings: Settings,
    stills: bool = False,
    progress: Progress = silent,
) -> Results:
    """`detect`, with any detector."""
    found = find_sources(inputs, out=out, stills=stills)
    places = {source.name: place for place, source in enumerate(found.sources, 1)}

    def process(source: Source, job: str) -> ClipSummary:
        writer = ClipWriter(out, source, job, events_only=settings.events_only)
        if writer.summary.finished:
            return writer.summary
        task = source.name if len(places) == 1 else f"{source.name} ({places[source.name]} of {len(places)})"
        total = source.estimate_count(settings.fps)

        def write(result: tuple[Findings, Probability | None]) -> None:
            writer.add(*result)
            progress(task, writer.summary.frames, total and max(total, writer.summary.frames))

        progress(task, 0, total)
        with writer.writing(), reading_ahead(_frames(source, settings.fps)) as frames:
            write_behind(_examine(frames, source, writer, detector, settings), write)
        return writer.summary

    return run_batch(found, out, settings, process)


def _frames(source: Source, fps: float | None) -> Iterator[Frame]:
    """Tells the errors of one input from those of the detector or the disk, which end the whole run."""
    try:
        yield from source.frames(fps)
    except (VcodError, OSError) as error:
        raise ClipError(str(error)) from error


def _examine(
    frames: Iterator[Frame], source: Source, writer: ClipWriter, detector: Detector, settings: Settings
) -> Iterator[tuple[Findings, Probability | None]]:
    linker = Linker()

    def replay(record: FrameRecord, frame: Frame) -> tuple[Findings, None]:
        return linker.link(frame, [found.blob() for found in record.objects], record.starts_scene), None

    # After an interruption the detector starts again at the last frame from which it carried no object on.
    restart = max(
        (index for index, one in enumerate(writer.kept_records()) if one.starts_scene or not one.objects),
        default=0,
    )
    kept = writer.kept_records()
    yield from map(replay, islice(kept, restart), frames)
    predictions = detector.predict(frames, stills=source.stills)
    yield from map(replay, kept, (prediction.frame for prediction in predictions))
    for position, prediction in enumerate(predictions):
        probability = prediction.probability.copy() if settings.ignore else prediction.probability
        for box in settings.ignore:
            probability[box.window] = 0
            if position == 0 and probability[box.window].size == 0:
                logger.warning(
                    "%s: the region to ignore, %s, is outside the picture", source.name, tuple(box)
                )
        if prediction.owners is None:
            blobs, keys = find_blobs(probability, settings.threshold), None
        else:
            owned = owned_blobs(probability, prediction.owners, settings.threshold)
            blobs, keys = list(owned.values()), list(owned)
        yield linker.link(prediction.frame, blobs, prediction.starts_scene, keys), probability
