"""One object on one frame, as the model sees it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np

from vcod.arrays import Floats, Mask, Probability
from vcod.masks.boxes import Box, bounding_box
from vcod.masks.instances import Instances
from vcod.media.resizing import resize
from vcod.tracking.windows import whole

# Beyond any logit that the model gives, so that a given mask wins every pixel that it covers.
_CERTAIN = np.float32(100)
_Logits = TypeVar("_Logits", Floats, float)


@dataclass(frozen=True, eq=False)
class Segment:
    shape: tuple[int, int]
    """The frame's rows and columns."""
    window: Box
    """The part of the frame that was looked at, in whole pixels."""
    logits: Floats
    """Stretched over the window, at any resolution. Positive on the object."""
    quality: float
    """The model's estimate of the mask's IoU."""
    presence: float
    """The probability that the object is in view. Below a half the mask is empty, whatever the logits."""

    @classmethod
    def from_mask(cls, mask: Mask) -> "Segment":
        box, shape = bounding_box(mask), (mask.shape[0], mask.shape[1])
        if box is None:
            return cls(shape, whole(shape), np.full((1, 1), -_CERTAIN), 1, 0)
        return cls(shape, box, np.where(mask[box.window], _CERTAIN, -_CERTAIN), 1, 1)

    @cached_property
    def box(self) -> Box | None:
        """The mask's tightest box, or None if the object is absent."""
        box = bounding_box(self.window_logits() > 0) if self.presence >= 0.5 else None
        return box and box._replace(x=box.x + self.window.x, y=box.y + self.window.y)

    @property
    def is_present(self) -> bool:
        return self.box is not None

    @property
    def confidence(self) -> float:
        """From 0 to 1: the IoU to expect, given that the object may not be there."""
        return self.quality * self.presence if self.is_present else 0.0

    def window_logits(self) -> Floats:
        """One for each pixel of the window."""
        return resize(self.logits, (self.window.height, self.window.width), linear=True)

    def mask(self) -> Mask:
        """At the frame's size."""
        mask = np.zeros(self.shape, bool)
        if self.is_present:
            mask[self.window.window] = self.window_logits() > 0
        return mask

    def probability(self) -> Probability:
        """At the frame's size."""
        probability = np.zeros(self.shape, np.uint8)
        if self.is_present:
            probability[self.window.window] = np.rint(255 * sigmoid(self.window_logits()))
        return probability


def paint_instances(segments: Mapping[int, Segment], shape: tuple[int, int]) -> Instances:
    """One map of the objects' ids. A pixel that several claim goes to the surest, then to the lowest id."""
    instances, surest = np.zeros(shape, np.uint8), np.zeros(shape, np.float32)
    for object_id, segment in sorted(segments.items()):
        if segment.is_present:
            place, logits = segment.window.window, segment.window_logits()
            wins = logits > surest[place]
            instances[place][wins], surest[place][wins] = object_id, logits[wins]
    return instances


def sigmoid(logits: _Logits) -> _Logits:
    return (1 + np.tanh(logits / 2)) / 2
