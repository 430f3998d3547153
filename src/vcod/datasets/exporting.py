"""What the writers of all formats share."""

import shutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from vcod import masks
from vcod.arrays import Mask
from vcod.datasets.model import VOCABULARIES, Clip, Dataset, Sample
from vcod.errors import VcodError
from vcod.masks import Box
from vcod.media.images import image_size
from vcod.progress import Progress

UNNAMED_CLASS = "object"
"""The class of an object with no category, in formats that insist on one."""


class Annotation(NamedTuple):
    object_id: int
    category: str
    box: Box
    mask: Mask | None
    """None where the frame has boxes alone."""


class Contents(NamedTuple):
    height: int
    width: int
    annotations: Iterator[Annotation]
    """Made as they are read, so that a crowded frame holds one mask at a time."""


@dataclass
class Export:
    """A data set on its way into an empty folder."""

    dataset: Dataset
    folder: Path
    progress: Progress
    classes: list[str] = field(default_factory=list)
    """The categories that `class_index` has been asked for."""
    _frames_done: int = 0

    @property
    def clips(self) -> tuple[Clip, ...]:
        return self.dataset.clips

    def each(self, frames: Iterable[Sample]) -> Iterator[Sample]:
        """The frames, counted as progress."""
        total = sum(len(clip.frames) for clip in self.clips)
        for frame in frames:
            yield frame
            self._frames_done += 1
            self.progress("Writing", self._frames_done, total)

    def copy_image(self, frame: Sample, folder: str) -> str:
        """Copy the image byte for byte, if there is one. Returns its path within the export."""
        relative = f"{folder}/{frame.name}{frame.image.suffix if frame.image else '.jpg'}"
        if frame.image:
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(frame.image, self.folder / relative)
        return relative

    def class_index(self, category: str) -> int:
        """From 0, in order of first use."""
        if category not in self.classes:
            self.classes.append(category)
        return self.classes.index(category)


def read_contents(clip: Clip, frame: Sample) -> Contents:
    """The size and objects of a frame that has a mask or boxes."""

    def annotation(object_id: int, box: Box, mask: Mask | None) -> Annotation:
        return Annotation(object_id, clip.category_of(object_id, frame) or UNNAMED_CLASS, box, mask)

    if frame.labelled:
        instances = frame.read_instances()
        found = ((object_id, masks.bounding_box(mask), mask) for object_id, mask in masks.objects(instances))
        height, width = instances.shape
        return Contents(height, width, (annotation(i, box, mask) for i, box, mask in found if box))
    if frame.image is None:
        raise VcodError(f"{clip.name}/{frame.name}: there is no image to give the size of the frame")
    return Contents(
        *image_size(frame.image), (annotation(i, box, None) for i, box in frame.read_boxes().items())
    )


def split_folder(clip: Clip) -> str:
    """The clip's split if it is one that a folder's name can tell, and otherwise nothing."""
    return clip.split if clip.split and clip.split in VOCABULARIES["split"] else ""


def per_sq_folder(clip: Clip) -> str:
    return f"{split_folder(clip).title()}Dataset_per_sq/{clip.name}"
