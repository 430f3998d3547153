"""Following marked objects, from input to report."""

import logging
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

from vcod.api.marks import Mark, blaming, gather_prompts
from vcod.detection.clock import Clock
from vcod.detection.findings import Findings
from vcod.detection.objects import Blob
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.masks import Instances, write_instances
from vcod.media.frame import Frame
from vcod.media.sampling import check_fps
from vcod.media.source import DEFAULT_FPS, Source
from vcod.models.sam2.runtime import DEFAULT_SIZE
from vcod.overlap import write_behind
from vcod.pipeline.batch import Results, in_turn, run_batch
from vcod.pipeline.clip_writer import ClipWriter
from vcod.pipeline.inputs.found import Inputs
from vcod.pipeline.inputs.opening import Input, open_inputs
from vcod.pipeline.jobs import Job, Work
from vcod.pipeline.results.clip_folder import ClipFolder
from vcod.progress import Progress, silent
from vcod.reports.detect_files import ClipFiles, ClipSummary
from vcod.tracking import Prompts, Segment, Segmenter, follow_both_ways, paint_instances

logger = logging.getLogger(__name__)


def track(
    clip: Input | Iterable[Input],
    out: PathLike,
    marks: Iterable[Mark],
    *,
    fps: float | Literal["all"] = DEFAULT_FPS,
    tracker: str | Path = "tiny",
    size: int = DEFAULT_SIZE,
    device: str = "auto",
    progress: Progress = silent,
) -> Results:
    """Follow marked objects both ways, and write indexed masks, an overlay video, events and a report.

    Args:
        clip: One video, folder of frames or image, or uint8 RGB arrays shaped ([frames,] height, width, 3).
        marks: Masks, boxes and points, on any frames and for any number of objects.
        fps: The rate at which a video is sampled. Marked frames are always taken.
        tracker: The size of SAM 2.1 (`tiny`, `small`, `base-plus` or `large`), or a folder of its weights.
        size: The side in pixels to which the window around each object is scaled.
    """
    out, marks, rate = Path(out), list(marks), None if fps == "all" else fps
    check_fps(rate)
    prompts = gather_prompts(marks)
    found = open_inputs(clip)
    source = _only_clip(found)
    _check_prompts(prompts, source)

    def process(job: Job, progress: Progress) -> ClipSummary:
        folder = ClipFolder(ClipFiles(out, source.name))
        for file in (mark.file for mark in marks if mark.file):
            if folder.files.masks.resolve() in (file.parent.resolve(), file.resolve().parent):
                raise VcodError(
                    f"the results would replace the mask {file}: move it, or choose another output folder"
                )
        writer = ClipWriter(folder, job, write_png=write_instances)
        segmenter, total = Segmenter(tracker, size, device), source.estimate_count(rate)

        def write(result: tuple[Findings, Instances]) -> None:
            writer.add(*result)
            progress(source.name, writer.summary.frames, total and max(total, writer.summary.frames))

        with folder.holding(job), writer.writing():
            followed = follow_both_ways(segmenter, source, prompts, rate, progress)
            write_behind(_findings(followed, prompts), write)
        return writer.summary

    return run_batch(found, out, Work("track", "track", "track"), in_turn(process, progress), progress)


def _only_clip(found: Inputs) -> Source:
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


def _check_prompts(prompts: Prompts, source: Source) -> None:
    """Before the model loads, and before anything is written."""
    for frame in source.fetch({number for by_frame in prompts.values() for number in by_frame}):
        for object_id, by_frame in prompts.items():
            if prompt := by_frame.get(frame.number):
                with blaming(object_id, frame.number):
                    prompt.check_fits(frame.pixels.shape)


def _findings(
    followed: Iterable[tuple[Frame, dict[int, Segment]]], prompts: Prompts
) -> Iterator[tuple[Findings, Instances]]:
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
        yield Findings(frame, objects, position == 0, clock.tick(frame)), instances
