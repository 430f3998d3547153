"""What a project holds. Each record is a copy of a row at one moment."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from vcod.arrays import Mask
from vcod.masks import Instances, Rle, decode_rle


class Origin(StrEnum):
    DRAWN = "drawn"
    CHOSEN = "chosen"
    """A model made it, and a person picked it."""
    MODEL = "model-labelled"


class Review(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    SENT_BACK = "sent-back"


class Direction(StrEnum):
    """How a model came to a frame."""

    FORWARD = "forward"
    BACKWARD = "backward"
    IMPORTED = "imported"
    """Outside the project, as with the results of `detect`."""
    SIGHTED = "sighted"
    """By the detector, unprompted. Such a trace is no object's, and its `object_id` only counts from 1."""


@dataclass(frozen=True, slots=True)
class StoredClip:
    id: int
    name: str
    stills: bool
    attributes: Mapping[str, str]
    assignee: str | None


@dataclass(frozen=True, slots=True)
class StoredFrame:
    id: int
    """Unique in the project. It outlives splitting and merging."""
    clip_id: int
    name: str
    number: int
    """In the source."""
    time_seconds: float | None
    file: str
    """A JPEG or PNG, relative to the project's folder."""
    height: int
    width: int
    excluded: bool


@dataclass(frozen=True, slots=True)
class Label:
    """One object on one frame. An empty mask says that it is absent, and no label that nobody has said."""

    frame_id: int
    object_id: int
    revision: int
    """Names this very version. Where there is no label, the revision is 0."""
    rle: Rle
    area_pixels: int
    origin: Origin
    is_keyframe: bool
    """Propagation starts from it."""
    author: str
    saved_at: float
    """In seconds since 1970."""
    review: Review
    reviewer: str | None
    reviewed_at: float | None
    comment: str | None
    doubt: float
    """From 0 to 1, for a mask that a model made."""
    basis: str
    """Names what a model-labelled mask was computed from."""
    category: str | None
    """Where it is not the object's, as among stills."""

    @property
    def is_absent(self) -> bool:
        return self.area_pixels == 0

    @property
    def is_protected(self) -> bool:
        """Whether a person made or judged it, so that propagation leaves it alone."""
        return self.origin != Origin.MODEL or self.review != Review.PENDING

    def mask(self) -> Mask:
        return decode_rle(self.rle)


@dataclass(frozen=True, slots=True)
class Trace:
    """What one pass of a model says of one object on one frame."""

    frame_id: int
    object_id: int
    direction: Direction
    basis: str
    """Names the keyframe and the frames since."""
    rle: Rle
    confidence: float


@dataclass(frozen=True)
class ClipState:
    """A whole clip at one moment."""

    clip: StoredClip
    frames: tuple[StoredFrame, ...]
    """In order, with the excluded ones."""
    objects: Mapping[int, str | None]
    """Each object's category, by id from 1 to 254."""
    labels: Mapping[tuple[int, int], Label]
    """By frame id and object id, in no order."""
    traces: Mapping[tuple[int, int, Direction], Trace]
    """By frame id, object id and direction. Some may be out of date."""
    version: int
    """Changes whenever anything in the clip does."""
    keyframes_version: int
    """Changes whenever its keyframes, frames or objects do."""
    frame_versions: tuple[int, ...]
    """For each frame, the `version` at which it, or a label or trace on it, last changed."""

    def labels_on(self, frame: StoredFrame) -> list[Label]:
        return [label for number in self.objects if (label := self.labels.get((frame.id, number)))]

    def is_labelled(self, frame: StoredFrame) -> bool:
        """Whether every object has a label there."""
        return 0 < len(self.labels_on(frame)) == len(self.objects)

    def is_approved(self, frame: StoredFrame) -> bool:
        labels = (self.labels.get((frame.id, number)) for number in self.objects)
        return bool(self.objects) and all(label and label.review == Review.APPROVED for label in labels)


@dataclass(frozen=True, slots=True)
class ClipProgress:
    """Counts of frames. Only `excluded` counts the excluded ones."""

    clip: StoredClip
    first_frame_id: int
    objects: int
    frames: int
    excluded: int
    keyframes: int
    labelled: int
    approved: int
    sent_back: int
    version: int


@dataclass(frozen=True, slots=True)
class PersonProgress:
    """Counts of the masks that now stand, and of clips."""

    name: str
    drawn: int
    chosen: int
    approved: int
    """Of those they drew or chose."""
    sent_back: int
    """Of those they drew or chose."""
    reviewed: int
    clips_assigned: int
    clips_finished: int


def by_precedence(labels: Iterable[Label]) -> list[Label]:
    """Who gets a pixel that several claim: a person's mask before a model's, and then the lowest id."""
    return sorted(labels, key=lambda label: (not label.is_protected, label.object_id))


def paint(labels: Iterable[Label], shape: tuple[int, int]) -> Instances:
    instances = np.zeros(shape, np.uint8)
    for label in reversed(by_precedence(labels)):
        if not label.is_absent:
            instances[label.mask()] = label.object_id
    return instances
