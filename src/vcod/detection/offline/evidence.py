"""What one frame says about where objects are: its appearance and its motion, on one coarse grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from vcod.arrays import Mask
from vcod.detection.frame_output import FrameOutput, motion_contrast
from vcod.masks.boxes import Box, bounding_box
from vcod.motion.cues import RELATIVE_SPEED, SPEED
from vcod.tracking.segments import Segment, sigmoid

_SMALLEST_SHARE = 0.0002
_CANDIDATES_PER_KIND = 3
# In the cues' units: a pixel a frame, and five times the frame's usual speed.
_MOVING_SPEED, _MOVING_RELATIVE_SPEED = 70, 115
# What motion alone is worth, beside a sure detection's 1.
_MOTION_PRIOR = 0.3


@dataclass(frozen=True, eq=False)
class Candidate:
    evidence: "Evidence"
    box: Box
    """In the frame's pixels."""
    region: Mask
    """On the grid."""
    prior: float
    """From 0 to 1: how likely it is to be an object."""


class Evidence:
    """`times` are those of the frame and of its repeats, in seconds."""

    def __init__(self, output: FrameOutput, times: Sequence[float]) -> None:
        self.start_seconds, self.end_seconds = times[0], times[-1]
        self.output, self.pixels = output, output.frame.pixels
        self._grid = output.cues.shape[:2]
        self.presence = float(sigmoid(output.presence))
        self._probability = sigmoid(cv2.resize(output.logits, self._grid[::-1]))
        self._speed = cv2.blur(output.cues[..., RELATIVE_SPEED], (3, 3))

    def candidates(self, *, from_motion: bool = True) -> list[Candidate]:
        seen = self._probability > 0.5
        found = [
            (region, self.presence * self._probability[region].mean() * (2 + self.motion(region)) / 3)
            for region in _largest_regions(seen)
        ]
        if from_motion:
            moving = (self._speed > _MOVING_RELATIVE_SPEED) & (self.output.cues[..., SPEED] > _MOVING_SPEED)
            found += [
                (region, _MOTION_PRIOR * self.motion(region))
                for region in _largest_regions(moving)
                if not seen[region].any()
            ]
        return [
            Candidate(self, box.rescaled(self._grid, self.pixels.shape), region, float(prior))
            for region, prior in found
            if (box := bounding_box(region))
        ]

    def region(self, segment: Segment) -> Mask:
        """A segment's mask on the grid."""
        region = np.zeros(self._grid, bool)
        if segment.is_present:
            part = region[segment.window.rescaled(self.pixels.shape, self._grid).window]
            part[:] = cv2.resize(segment.logits, part.shape[::-1], interpolation=cv2.INTER_AREA) > 0
        return region

    def appearance(self, region: Mask) -> float:
        """From 0 to 1: the Dice overlap with what the detector sees there, times its belief in the frame."""
        if not region.any():
            return 0
        # Other objects in the frame do not count against this one.
        _, labels = cv2.connectedComponents((region | (self._probability > 0.5)).view(np.uint8))
        nearby = np.isin(labels, np.unique(labels[region]))
        dice = 2 * self._probability[region].sum() / (region.sum() + self._probability[nearby].sum())
        return self.presence * float(dice)

    def motion(self, region: Mask) -> float:
        return motion_contrast(self._speed, region)


def _largest_regions(mask: Mask) -> list[Mask]:
    """Pieces a cell or two apart, as a stem would leave them, are one region."""
    _, labels = cv2.connectedComponents(cv2.dilate(mask.view(np.uint8), np.ones((5, 5), np.uint8)))
    areas = np.bincount(labels[mask])
    largest = np.argsort(-areas)[:_CANDIDATES_PER_KIND]
    return [mask & (labels == label) for label in largest if areas[label] >= _SMALLEST_SHARE * mask.size]
