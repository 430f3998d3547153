"""Tracking in one clip, from its source to its files."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from vcod.concurrency import write_behind
from vcod.detection.clock import Clock
from vcod.detection.detections import FrameDetections
from vcod.detection.postprocess.blobs import Blob
from vcod.errors import VcodError
from vcod.media.frame import Frame
from vcod.media.source import Source
from vcod.pipeline.clip_writer import ClipWriter
from vcod.pipeline.inputs.found import Inputs
from vcod.pipeline.jobs import ClipJob
from vcod.pipeline.results.clip_folder import ClipFolder
from vcod.progress import Progress
from vcod.reports.detect_files import ClipFiles, ClipSummary
from vcod.tracking import ObjectTracker, Prompts, Segment, follow_both_ways, paint_instances
from vcod.tracking.marks import Mark, blaming

logger = logging.getLogger(__name__)


def track_clip(
    tracker: ObjectTracker,
    marks: list[Mark],
    prompts: Prompts,
    out: Path,
    fps: float | None,
    job: ClipJob,
    progress: Progress,
) -> ClipSummary:
    source, folder = job.source, ClipFolder(ClipFiles(out, job.source.name))
    for file in (mark.file for mark in marks if mark.file):
        if folder.files.masks.resolve() in (file.parent.resolve(), file.resolve().parent):
            raise VcodError(f"the results would replace the mask {file}: move it, or choose another folder")
    writer, total = ClipWriter(folder, job, with_ids=True), source.estimate_count(fps)

    def write(detections: FrameDetections) -> None:
        writer.add(detections)
        progress(source.name, writer.summary.frames, total and max(total, writer.summary.frames))

    with folder.holding(job), writer.writing():
        write_behind(_detections(follow_both_ways(tracker, source, prompts, fps, progress), prompts), write)
    return writer.summary


def only_clip(found: Inputs) -> Source:
    if found.failures and not found.sources:
        raise VcodError(found.failures[0].message)
    source, *others = found.sources
    if others:
        names = ", ".join(clip.name for clip in found.sources[:3]) + ", ..." * (len(others) > 2)
        raise VcodError(f"marks belong to one clip, but the input holds {len(found.sources)}: {names}")
    if source.stills and (source.estimate_count() or 0) > 1:
        raise VcodError(
            f"{source.path or source.name}: these are unrelated or differently sized pictures, not a clip"
        )
    return source


def check_prompts(prompts: Prompts, source: Source) -> None:
    """Before the model loads, and before anything is written."""
    for frame in source.fetch({number for by_frame in prompts.values() for number in by_frame}):
        for object_id, by_frame in prompts.items():
            if prompt := by_frame.get(frame.number):
                with blaming(object_id, frame.number):
                    prompt.check_fits(frame.pixels.shape)


def _detections(
    followed: Iterable[tuple[Frame, dict[int, Segment]]], prompts: Prompts
) -> Iterator[FrameDetections]:
    clock = Clock()
    for position, (frame, segments) in enumerate(followed):
        instances = paint_instances(segments, frame.pixels.shape[:2])
        objects = {}
        for object_id, segment in segments.items():
            prompt = prompts[object_id].get(frame.number)
            if (mask := instances == object_id).any():
                objects[object_id] = Blob.from_mask(mask, round(segment.confidence, 4))
            elif prompt and prompt.mask is None:
                logger.warning(
                    "object %d on frame %d: nothing was found at its marks", object_id, frame.number
                )
        yield FrameDetections(
            frame, (instances > 0) * np.uint8(255), objects, position == 0, clock.tick(frame)
        )
