"""The detail stem's input: the picture, and four maps of what moved in it."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels
from vcod.media.resizing import resize
from vcod.motion.cuts import is_cut
from vcod.motion.flow import Motion, estimate_motion, warp

CUE_CHANNELS = 8
CELLS_PER_PATCH = 8
"""Along each side of an encoder's patch."""
SPEED, RELATIVE_SPEED = 3, 4
MOTION_CHANNELS = np.s_[..., 3:]
"""All zero for a still. The last one is a constant that tells a still from a pair in which nothing moved."""


def cue_grid(height: int, width: int, patch_size: int) -> tuple[int, int]:
    """The rows and columns of the cues for a network input of this many pixels."""
    return height * CELLS_PER_PATCH // patch_size, width * CELLS_PER_PATCH // patch_size


def thumbnail(frame: Pixels, patch_size: int) -> Pixels:
    """A network input at the cues' size, which is `CELLS_PER_PATCH` for each `patch_size` pixels."""
    return resize(frame, cue_grid(frame.shape[0], frame.shape[1], patch_size))


def _difference(current: Pixels, previous: Pixels, origins: Floats) -> Floats:
    difference = cv2.cvtColor(cv2.absdiff(current, warp(previous, origins)), cv2.COLOR_RGB2GRAY)
    return 16 * np.sqrt(difference, dtype=np.float32)


def still_cues(current: Pixels) -> NDArray[np.uint8]:
    """(rows, columns, CUE_CHANNELS), from a thumbnail."""
    cues = np.zeros((*current.shape[:2], CUE_CHANNELS), np.uint8)
    cues[..., :3] = current
    return cues


def pair_cues(previous: Pixels, current: Pixels, motion: Motion) -> NDArray[np.uint8]:
    """(rows, columns, CUE_CHANNELS), from two thumbnails and the motion between them."""
    height, width = current.shape[:2]
    residual = motion.flow - motion.camera
    speed = np.hypot(residual[..., 0], residual[..., 1])
    # Parallax, wind and noise set the level above which motion stands out.
    usual_speed = np.percentile(speed[::4, ::4], 75) + 0.1
    maps = [
        64 * np.log1p(2 * speed),
        64 * np.log1p(speed / usual_speed),
        _difference(current, previous, motion.camera),
        _difference(current, previous, motion.flow),
    ]
    # What the camera has only now brought into view has no past to differ from.
    was_in_view = cv2.inRange(motion.camera, (-0.5, -0.5), (width - 0.5, height - 0.5))
    channels = [cv2.convertScaleAbs(values) & was_in_view for values in maps]
    return cv2.merge([current, *channels, was_in_view & 64])


def cues_after(previous: Pixels | None, current: Pixels) -> tuple[NDArray[np.uint8], Motion | None]:
    """The cues and the motion from one thumbnail to the next. At a scene's start there is no motion."""
    if previous is not None and previous.shape == current.shape:
        motion = estimate_motion(previous, current)
        if not is_cut(previous, current, motion):
            return pair_cues(previous, current, motion), motion
    return still_cues(current), None
