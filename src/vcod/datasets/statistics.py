"""Measuring a data set as section 3 of the MSVCOD paper does."""

from collections import Counter
from dataclasses import dataclass
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from vcod import masks
from vcod.arrays import Mask
from vcod.concurrency import parallel_map
from vcod.datasets.camouflage import surround_match
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.media.images import image_size, read_image
from vcod.progress import Progress, silent, with_progress

NOT_RECORDED = "not recorded"
MATCHED_FRAMES = 12
"""Per clip, evenly spread. Neighbouring frames say the same, so decoding more would only take longer."""


class FrameMeasures(NamedTuple):
    object_ids: tuple[int, ...]
    size: float | None
    """The share of the frame that objects, or their boxes, cover. None if there are none or it is unknown."""
    elongation: float | None
    """Length over width of the most elongated object."""
    match: float | None


@dataclass(frozen=True)
class ClipStatistics:
    clip: Clip
    frames: list[FrameMeasures]
    """For each frame with a mask or boxes."""

    def term(self, attribute: str) -> str:
        return self.clip.attributes.get(attribute, NOT_RECORDED)

    @property
    def sizes(self) -> list[float]:
        return [frame.size for frame in self.frames if frame.size]

    @property
    def size(self) -> float | None:
        return float(np.mean(self.sizes)) if self.sizes else None

    @property
    def scale_change(self) -> float | None:
        """Large size over small, at the 90th and 10th percentiles, so that an entrance does not count."""
        if self.clip.stills or not self.sizes:
            return None
        return float(np.percentile(self.sizes, 90) / np.percentile(self.sizes, 10))

    @property
    def elongation(self) -> float | None:
        return _median([frame.elongation for frame in self.frames])

    @property
    def match(self) -> float | None:
        return _median([frame.match for frame in self.frames])

    @property
    def most_objects(self) -> int:
        return max((len(frame.object_ids) for frame in self.frames), default=0)

    @property
    def categories(self) -> set[str]:
        own = {self.clip.attributes["category"]} if "category" in self.clip.attributes else set()
        return own.union(*(frame.categories.values() for frame in self.clip.frames))


@dataclass(frozen=True)
class Statistics:
    dataset: Dataset
    clips: list[ClipStatistics]

    @property
    def annotated_frames(self) -> int:
        return sum(len(clip.frames) for clip in self.clips)

    @property
    def categories(self) -> set[str]:
        return {category for clip in self.clips for category in clip.categories}

    @property
    def subjects(self) -> list[ClipStatistics]:
        """What the rules count: each clip, and each still as if it were one."""
        return [
            ClipStatistics(item.clip, frames)
            for item in self.clips
            for frames in ([[frame] for frame in item.frames] if item.clip.stills else [item.frames])
        ]

    def terms(self, attribute: str) -> list[str]:
        """The values in use, in the vocabulary's order."""
        used = {clip.term(attribute) for clip in self.clips}
        return [
            term
            for term in dict.fromkeys((*self.dataset.vocabulary(attribute), NOT_RECORDED))
            if term in used
        ]

    def count(self, row: str, column: str) -> Counter[tuple[str, str]]:
        """Clips by two attributes."""
        return Counter((clip.term(row), clip.term(column)) for clip in self.clips)


def measure(dataset: Dataset, progress: Progress = silent) -> Statistics:
    annotated = [clip.annotated_frames for clip in dataset.clips]
    jobs = []
    for clip, frames in zip(dataset.clips, annotated, strict=True):
        step = 1 if clip.stills else -(-len(frames) // MATCHED_FRAMES)
        jobs += [(frame, index % step == 0) for index, frame in enumerate(frames)]
    measures = with_progress(
        parallel_map(lambda job: _measure_frame(*job), jobs), "Measuring", len(jobs), progress
    )
    clips = zip(dataset.clips, annotated, strict=True)
    return Statistics(
        dataset, [ClipStatistics(clip, [next(measures) for _ in frames]) for clip, frames in clips]
    )


def _measure_frame(frame: Sample, with_match: bool) -> FrameMeasures:
    if not frame.labelled:
        boxes = frame.read_boxes()
        area = sum(box.area for box in boxes.values())
        size = min(1.0, area / float(np.prod(image_size(frame.image)))) if frame.image and area else None
        return FrameMeasures(tuple(boxes), size, None, None)
    instances = frame.read_instances()
    mask = masks.foreground(instances)
    boxes = masks.object_boxes(instances)
    elongations = {i: _elongation(instances[box.window] == i) for i, box in boxes.items()}
    match = None
    if with_match and frame.image and elongations:
        pixels = read_image(frame.image)
        match = surround_match(pixels, mask) if pixels.shape[:2] == mask.shape else None
    size = np.count_nonzero(mask) / mask.size
    return FrameMeasures(
        tuple(elongations), float(size) or None, max(elongations.values(), default=None), match
    )


def _elongation(mask: Mask) -> float:
    """Of the tightest rotated rectangle around the largest part: two blobs are not one long object."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    _, sides, _ = cv2.minAreaRect(max(outlines, key=cv2.contourArea))
    return (max(sides) + 1) / (min(sides) + 1)


def _median(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if known else None
