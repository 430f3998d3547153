"""Telling a scene cut from motion."""

import cv2
import numpy as np

from vcod.arrays import Pixels
from vcod.media.resizing import resize
from vcod.motion.flow import Motion, estimate_motion, warp

# Each limit lies between what consecutive DAVIS training frames give and what unrelated pictures give.
_MOST_CORRELATION = 0.6
_LEAST_DIFFERENCE = 12
_MOST_FOLLOWING_CAMERA = 0.2
# About the size of the detector's cues, at which those were measured.
_THUMBNAIL_PIXELS, _LEAST_THUMBNAIL_SIDE = 256**2, 32


def is_cut(previous: Pixels, current: Pixels, motion: Motion) -> bool:
    """Whether no motion explains the current frame: not the camera's, nor any that optical flow can find."""
    following_camera = np.linalg.norm((motion.flow - motion.camera)[::4, ::4], axis=-1) < 1.5
    if following_camera.mean() > _MOST_FOLLOWING_CAMERA:
        return False
    now, before = (
        cv2.resize(image, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA)
        for image in (current, warp(previous, motion.flow))
    )
    # Correlation forgives a change of exposure, and the difference forgives a dark frame that is all noise.
    correlation = cv2.matchTemplate(now, before, cv2.TM_CCOEFF_NORMED).item()
    return bool(correlation < _MOST_CORRELATION and cv2.absdiff(now, before).mean() > _LEAST_DIFFERENCE)


def scene_thumbnail(pixels: Pixels) -> Pixels:
    """A frame at the size that `are_one_scene` takes."""
    scale = (_THUMBNAIL_PIXELS / (pixels.shape[0] * pixels.shape[1])) ** 0.5
    return resize(pixels, tuple(max(_LEAST_THUMBNAIL_SIDE, round(side * scale)) for side in pixels.shape[:2]))


def are_one_scene(first: Pixels, second: Pixels) -> bool:
    """Whether no cut lies between two frames' thumbnails."""
    return first.shape == second.shape and not is_cut(first, second, estimate_motion(first, second))
