"""The one model that detection, training, scoring and conversion all go through.

Opening a data set only lists it: pixels are read when a sample is asked for them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks import Box, Instances, object_boxes

VOCABULARIES: Mapping[str, tuple[str, ...]] = {
    "category": ("animal", "human", "medical", "vehicle"),
    "scene": ("aquatic", "field", "desert", "jungle", "snowfield", "medical", "artificial"),
    "motion": ("object", "camera", "simultaneous"),
    "split": ("train", "val", "test"),
}
"""MSVCOD's terms. They are defaults: a clip may use any other."""

MAX_NAME_BYTES = 251
"""Disks allow 255, and a frame's files add a suffix."""
_NOT_IN_NAMES = re.compile(r"[/\\\x00-\x1f]")
_ASPECT_TOLERANCE = 0.02


class Labels(Protocol):
    """One frame's pixel labels, not yet decoded. Implementations are small and can be pickled."""

    @property
    def path(self) -> Path:
        """The file that holds them."""

    def read_mask(self) -> Mask: ...

    def read_instances(self) -> Instances: ...


@dataclass(frozen=True, slots=True)
class Sample:
    """One frame of a clip, or one still."""

    name: str
    """The image's stem, which is also the stem of a prediction for it."""
    image: Path | None = None
    labels: Labels | None = None
    boxes: Mapping[int, Box] | None = None
    """By object id, for a frame that was labelled with boxes alone. Empty if nothing is there."""
    number: int | None = None
    """The frame's number in its source video."""
    time_seconds: float | None = None
    """The frame's time in its source video."""
    categories: Mapping[int, str] = field(default_factory=dict)
    """By object id, where an object's category is not the clip's."""

    @property
    def labelled(self) -> bool:
        """Whether there is a mask, which may be empty. Boxes alone do not count."""
        return self.labels is not None

    def read_mask(self) -> Mask:
        """All objects together."""
        return self._labels().read_mask()

    def read_instances(self) -> Instances:
        """Object ids, which hold through the clip. A plain mask is object 1."""
        return self._labels().read_instances()

    def read_boxes(self) -> dict[int, Box]:
        """Each object's box: as drawn, or else the tightest around its mask."""
        if self.boxes is not None:
            return dict(self.boxes)
        return object_boxes(self.read_instances())

    def check_aspect(self, mask_shape: tuple[int, ...], image_shape: tuple[int, ...]) -> None:
        """Refuse a mask that is not its image at another scale, before it is resized to fit."""
        (rows, columns), (height, width) = mask_shape[:2], image_shape[:2]
        if abs(columns * height / (rows * width) - 1) > _ASPECT_TOLERANCE:
            raise VcodError(
                f"{self._labels().path}: the mask is {columns}×{rows},"
                f" but its image, {self.name}, is {width}×{height}, another shape"
            )

    def _labels(self) -> Labels:
        if self.labels is None:
            raise VcodError(f"frame {self.image or self.name} has no mask")
        return self.labels


@dataclass(frozen=True)
class Clip:
    name: str
    frames: tuple[Sample, ...] = field(repr=False)
    """In order, with or without labels."""
    stills: bool = False
    """The frames are unrelated pictures."""
    attributes: Mapping[str, str] = field(default_factory=dict)
    """`category`, `scene`, `motion`, `split`, `source` (the video it was cut from) and the user's own."""
    folder: Path | None = None
    """Where the clip was found."""

    def __post_init__(self) -> None:
        _check_names([frame.name for frame in self.frames], f"frame of {self.folder or self.name}")
        _check_names([self.name], f"clip of {self.folder.parent if self.folder else 'a data set'}")

    @property
    def split(self) -> str | None:
        return self.attributes.get("split")

    @property
    def labelled_frames(self) -> list[Sample]:
        return [frame for frame in self.frames if frame.labelled]

    @property
    def annotated_frames(self) -> list[Sample]:
        """Those with a mask or with boxes."""
        return [frame for frame in self.frames if frame.labelled or frame.boxes is not None]

    def category_of(self, object_id: int, frame: Sample) -> str | None:
        return frame.categories.get(object_id, self.attributes.get("category"))


@dataclass(frozen=True)
class Dataset:
    name: str
    root: Path
    layout: str
    """How it is stored, such as `davis`."""
    clips: tuple[Clip, ...] = field(repr=False)
    vocabularies: Mapping[str, tuple[str, ...]] = field(default_factory=dict, repr=False)
    """Terms beyond the defaults that the data set declares, used or not."""

    def __post_init__(self) -> None:
        _check_names([clip.name for clip in self.clips], f"clip of {self.root}")

    def samples(self) -> Iterator[tuple[Clip, Sample]]:
        return ((clip, frame) for clip in self.clips for frame in clip.frames)

    def vocabulary(self, attribute: str) -> tuple[str, ...]:
        """The default terms, then the declared ones, then any others in use."""
        used = sorted({clip.attributes[attribute] for clip in self.clips if attribute in clip.attributes})
        declared = self.vocabularies.get(attribute, ())
        return tuple(dict.fromkeys([*VOCABULARIES.get(attribute, ()), *declared, *used]))


def _check_names(names: list[str], kind: str) -> None:
    """Names become the paths of outputs, which must neither collide nor leave their folder."""
    for name, count in Counter(names).items():
        if name in ("", ".", "..") or _NOT_IN_NAMES.search(name):
            raise VcodError(f"{name!r} cannot name a {kind}, as it is not a plain file name")
        if len(name.encode(errors="replace")) > MAX_NAME_BYTES:
            raise VcodError(f"{name[:40]!r}… cannot name a {kind}, as it is over {MAX_NAME_BYTES} bytes long")
        if count > 1:
            raise VcodError(f"more than one {kind} is named {name!r}")
