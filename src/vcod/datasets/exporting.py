"""What the writers of all formats share."""

import shutil
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

from vcod import masks
from vcod.arrays import Mask
from vcod.concurrency import parallel_map
from vcod.datasets.model import VOCABULARIES, Clip, Dataset, Sample
from vcod.errors import VcodError
from vcod.masks import Box
from vcod.media.images import image_size
from vcod.progress import Progress

Written = TypeVar("Written")

UNNAMED_CLASS = "object"
"""The class of an object with no category, in formats that insist on one."""
UNSPLIT = "all"
"""The folder for clips with no split."""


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
    classes: dict[str, int] = field(default_factory=dict)
    """What `class_index` has answered so far."""
    _frames_done: int = 0

    @property
    def clips(self) -> tuple[Clip, ...]:
        return self.dataset.clips

    def map(
        self, write: Callable[["Export", Clip, Sample], Written], clip: Clip, frames: Iterable[Sample]
    ) -> list[Written]:
        """Write frames on all cores, counting them as progress. `write` may not call `class_index`."""
        results = []
        for result in parallel_map(lambda frame: write(self, clip, frame), frames):
            results.append(result)
            self._frames_done += 1
            self.progress("Writing", self._frames_done, self._frame_count)
        return results

    def copy_image(self, frame: Sample, folder: str) -> str:
        """Copy the image byte for byte, if there is one. Returns its path within the export."""
        relative = f"{folder}/{frame.name}{frame.image.suffix if frame.image else '.jpg'}"
        if frame.image:
            if not frame.image.is_file():
                raise VcodError(f"{frame.image}: the data set lists this image, but there is no such file")
            (self.folder / folder).mkdir(parents=True, exist_ok=True)
            shutil.copyfile(frame.image, self.folder / relative)
        return relative

    def class_index(self, category: str) -> int:
        """From 0, in order of first use."""
        return self.classes.setdefault(category, len(self.classes))

    @cached_property
    def _frame_count(self) -> int:
        return sum(len(clip.frames) for clip in self.clips)


def read_contents(clip: Clip, frame: Sample) -> Contents:
    """The size and objects of a frame that has a mask or boxes."""

    def annotation(object_id: int, box: Box, mask: Mask | None) -> Annotation:
        return Annotation(object_id, clip.category_of(object_id, frame) or UNNAMED_CLASS, box, mask)

    if frame.labelled:
        instances = frame.read_instances()
        boxes, (height, width) = masks.object_boxes(instances), instances.shape
        return Contents(height, width, (annotation(i, box, instances == i) for i, box in boxes.items()))
    if frame.image is None:
        raise VcodError(
            f"{clip.folder or clip.name}: frame {frame.name} has boxes alone, and no image to give its size"
        )
    return Contents(
        *image_size(frame.image), (annotation(i, box, None) for i, box in frame.read_boxes().items())
    )


def _known_split(clip: Clip) -> str:
    """The clip's split if it is one that a folder's name can tell, and otherwise nothing."""
    return clip.split if clip.split and clip.split in VOCABULARIES["split"] else ""


def named_split_folder(clip: Clip) -> str:
    return _known_split(clip) or UNSPLIT


def per_sq_folder(clip: Clip) -> str:
    return f"{_known_split(clip).title()}Dataset_per_sq/{clip.name}"
