"""What moved between two frames, once the camera's own motion is taken out."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels

_SAMPLE_STEP = 8
_INLIER_PIXELS = 0.75


@dataclass(frozen=True, eq=False)
class Motion:
    """Two answers to where each pixel of the current frame was before, as (rows, columns, x and y)."""

    flow: Floats
    """From dense optical flow."""
    camera: Floats
    """From the one homography that explains most of that flow."""


@lru_cache(maxsize=16)
def pixel_grid(height: int, width: int) -> Floats:
    """Each pixel's own (x, y). Shared, so never write to it."""
    return np.stack(np.meshgrid(np.arange(width), np.arange(height)), axis=-1).astype(np.float32)


def warp(image: NDArray[Any], origins: Floats) -> NDArray[Any]:
    """Give each pixel the value that `image` has at its origin."""
    return cv2.remap(image, origins, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT_101)


def _dense_flow(previous: NDArray[np.uint8], current: NDArray[np.uint8]) -> Floats:
    solver = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    # The preset stops at a quarter of the size, where a small animal is less than one of its patches.
    solver.setFinestScale(0)
    solver.setVariationalRefinementIterations(2)
    return solver.calc(current, previous, None)


def estimate_motion(previous: Pixels, current: Pixels) -> Motion:
    grid = pixel_grid(*current.shape[:2])
    flow = grid + _dense_flow(*(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in (previous, current)))
    samples = np.s_[_SAMPLE_STEP // 2 :: _SAMPLE_STEP, _SAMPLE_STEP // 2 :: _SAMPLE_STEP]
    homography, _ = cv2.findHomography(
        grid[samples].reshape(-1, 2), flow[samples].reshape(-1, 2), cv2.RANSAC, _INLIER_PIXELS, maxIters=200
    )
    return Motion(flow, grid if homography is None else cv2.perspectiveTransform(grid, homography))
