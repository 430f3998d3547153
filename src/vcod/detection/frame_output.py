"""What the network made of one frame, and what moved in it."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Mask, Pixels
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.motion.cues import RELATIVE_SPEED
from vcod.motion.flow import Motion

_FULL_CONTRAST = 64


@dataclass(frozen=True, eq=False)
class FrameOutput:
    frame: Frame
    logits: Floats
    """(rows, columns), stretched over the frame: where the object is, if there is one."""
    presence: float
    """The logit of there being an object."""
    cues: NDArray[np.uint8]
    """(rows, columns, 8), from `vcod.motion.cues`."""
    motion: Motion | None = None
    """At the cues' size. None at the start of a scene."""
    previous: Pixels | None = None
    """The frame that it moved from."""

    @property
    def starts_scene(self) -> bool:
        return self.motion is None

    def camera_shift(self, box: Box) -> tuple[int, int]:
        """How far across and down from here the ground at a box was in the frame before, in pixels."""
        assert self.motion
        x, y, width, height = box.rescaled(self.frame.pixels.shape, self.cues.shape)
        cell = int(x + width / 2), int(y + height / 2)
        scale = np.divide(self.frame.pixels.shape[1::-1], self.cues.shape[1::-1])
        across, down = np.rint((self.motion.camera[cell[::-1]] - cell) * scale)
        return int(across), int(down)

    def earlier_view(self, window: Box) -> Pixels | None:
        """The same ground in the frame before, wherever the camera had it."""
        if self.previous is None:
            return None
        across, down = self.camera_shift(window)
        centre = window.x + across + (window.width - 1) / 2, window.y + down + (window.height - 1) / 2
        return cv2.getRectSubPix(self.previous, (int(window.width), int(window.height)), centre)

    def motion_of(self, box: Box, patch: Mask) -> float:
        """`motion_contrast` of a mask, given as its part inside a box in the frame's pixels."""
        region = np.zeros(self.cues.shape[:2], bool)
        place = region[box.rescaled(self.frame.pixels.shape, region.shape).window]
        place[:] = (
            cv2.resize(patch.astype(np.float32), place.shape[::-1], interpolation=cv2.INTER_AREA) >= 0.5
        )
        return motion_contrast(self.cues[..., RELATIVE_SPEED], region)


def motion_contrast(speed: NDArray[np.uint8], region: Mask) -> float:
    """From 0 to 1: how much faster than its surroundings a region moves against the camera."""
    reach = 2 * round(float(region.sum()) ** 0.5 / 2) + 9
    around = cv2.dilate(region.view(np.uint8), np.ones((reach, reach), np.uint8)).view(bool) & ~region
    if not (region.any() and around.any()):
        return 0
    return float(np.clip((speed[region].mean() - speed[around].mean()) / _FULL_CONTRAST, 0, 1))
