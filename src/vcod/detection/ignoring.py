"""Regions that the user has ruled out. They are painted over, so that no model ever sees what they hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from vcod.arrays import Pixels
from vcod.detection.frame_output import FrameOutput
from vcod.detection.postprocess.regions import ABSENT_LOGIT
from vcod.masks.boxes import Box
from vcod.media.frame import Frame

# The paint is a blur of the surroundings, worked out on about this many cells a side.
_PAINT_CELLS = 32


@dataclass(frozen=True)
class IgnoredRegions:
    boxes: Sequence[Box] = ()
    """In the frame's pixels."""

    def covered(self, frame: Frame) -> Frame:
        """With the regions painted over, which `uncovered` undoes."""
        if not self.boxes:
            return frame
        pixels, is_visible = frame.pixels.copy(), np.full(frame.pixels.shape[:2], 255, np.uint8)
        for box in self.boxes:
            pixels[box.window] = is_visible[box.window] = 0
        small, visible = (
            cv2.resize(image, (_PAINT_CELLS, _PAINT_CELLS), interpolation=cv2.INTER_AREA)
            for image in (pixels, is_visible)
        )
        paint = cv2.resize(
            cv2.inpaint(small, cv2.inRange(visible, 0, 254), 3, cv2.INPAINT_NS), pixels.shape[1::-1]
        )
        for box in self.boxes:
            pixels[box.window] = paint[box.window]
        return replace(
            frame, pixels=pixels, covered=tuple(frame.pixels[box.window].copy() for box in self.boxes)
        )

    def uncovered(self, frame: Frame) -> Pixels:
        """The pixels of a `covered` frame as they were filmed."""
        pixels = frame.pixels.copy() if self.boxes else frame.pixels
        for box, patch in zip(self.boxes, frame.covered, strict=True):
            pixels[box.window] = patch
        return pixels

    def cleared(self, output: FrameOutput) -> FrameOutput:
        """Without whatever the network and optical flow made of the paint."""
        if not self.boxes:
            return output
        shape, logits, cues = (
            output.frame.pixels.shape,
            output.logits.copy(),
            output.cues.copy(),
        )
        for box in self.boxes:
            logits[box.rescaled(shape, logits.shape).window] = ABSENT_LOGIT
            cues[box.rescaled(shape, cues.shape).window] = 0
        return replace(output, logits=logits, cues=cues)
