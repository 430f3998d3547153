"""What a detector found: in a clip, in one frame, and of one object."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Mask, Pixels, Probability
from vcod.detection.drawing import contact_sheet, draw
from vcod.detection.postprocess.blobs import Blob
from vcod.errors import VcodError
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.words import counted

_SHEET_FRAMES = 12


@dataclass(frozen=True, eq=False)
class DetectedObject:
    id: int
    """From 1. It holds from frame to frame."""
    box: Box
    """x, y, width and height, in pixels."""
    confidence: float
    """From 0 to 1: the mean probability over its mask."""
    category: str | None
    """None, as the network does not classify its finds."""
    _blob: Blob = field(repr=False)
    _shape: tuple[int, int] = field(repr=False)

    @property
    def mask(self) -> Mask:
        """(height, width) booleans, at the frame's size."""
        return np.ascontiguousarray(self._blob.mask(self._shape))


@dataclass(frozen=True, eq=False, repr=False)
class FrameDetections:
    frame: Frame
    levels: Probability
    """The probability in 8 bits, (height, width). Frames that repeat share the array."""
    blobs: dict[int, Blob]
    """By id."""
    starts_scene: bool
    """It is the first frame, a still, or follows a cut."""
    clock_seconds: float
    """Its time in a video. Images count as six to a second."""

    @property
    def objects(self) -> list[DetectedObject]:
        """In the order of their ids."""
        height, width = self.levels.shape
        blobs = sorted(self.blobs.items())
        return [DetectedObject(id, one.box, one.confidence, None, one, (height, width)) for id, one in blobs]

    @property
    def probabilities(self) -> Floats:
        """(height, width) float32, from 0 to 1."""
        return np.divide(self.levels, 255, dtype=np.float32)

    @property
    def ids(self) -> NDArray[np.int32]:
        """(height, width): each pixel's object, or 0 for the background."""
        ids = np.zeros(self.levels.shape, np.int32)
        for object_id, blob in self.blobs.items():
            ids[blob.box.window][blob.patch] = object_id
        return ids

    def draw(self, longest_side: int = 1280) -> Pixels:
        """The frame with its objects outlined and labelled, shrunk if need be."""
        return draw(self.frame.pixels, self.blobs, longest_side)

    def __repr__(self) -> str:
        return f"FrameDetections(frame={self.frame.name!r}, objects={self.objects})"

    def _repr_png_(self) -> bytes:
        return contact_sheet([(self.draw(), "")])


@dataclass(frozen=True, eq=False, repr=False)
class Detections(Sequence[FrameDetections]):
    """A sequence of a clip's frames' results. In a notebook it shows as a picture."""

    frames: tuple[FrameDetections, ...]

    @cached_property
    def probabilities(self) -> Floats:
        """(T, H, W) float32, from 0 to 1."""
        return self._stacked([one.levels for one in self.frames]) / np.float32(255)

    @cached_property
    def ids(self) -> NDArray[np.int32]:
        """(T, H, W): each pixel's object, or 0 for the background."""
        return self._stacked([one.ids for one in self.frames])

    @overload
    def __getitem__(self, index: int) -> FrameDetections: ...
    @overload
    def __getitem__(self, index: slice) -> "Detections": ...
    def __getitem__(self, index: int | slice) -> "FrameDetections | Detections":
        return Detections(self.frames[index]) if isinstance(index, slice) else self.frames[index]

    def __len__(self) -> int:
        return len(self.frames)

    def __repr__(self) -> str:
        ids = {object_id for one in self.frames for object_id in one.blobs}
        return f"Detections({counted(len(ids), 'object')} in {counted(len(self), 'frame')})"

    def _repr_png_(self) -> bytes | None:
        """Frames evenly through the clip. Those with objects are preferred, lest a short visit be missed."""
        shown = [one for one in self.frames if one.blobs] or self.frames
        chosen = shown[:: -(-len(shown) // _SHEET_FRAMES) or 1]
        return contact_sheet([(one.draw(480), one.frame.name) for one in chosen]) if chosen else None

    def _stacked(self, maps: list[NDArray[Any]]) -> NDArray[Any]:
        if len({one.shape for one in maps}) != 1:
            raise VcodError("only frames of one size make an array: take each from found[index] instead")
        return np.stack(maps)
