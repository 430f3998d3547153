"""Random fields that vary smoothly over a picture."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats


def smooth_noise(
    rng: Generator, size: tuple[int, ...], wavelength: float, channels: int = 1, dtype: type = np.float32
) -> Floats:
    """(height, width[, channels]) noise of about unit deviation, which varies over `wavelength` pixels."""
    coarse = rng.standard_normal((*(round(length / wavelength) + 2 for length in size), channels), dtype)
    return cv2.resize(coarse, size[::-1], interpolation=cv2.INTER_CUBIC)


def swaying(
    rng: Generator,
    size: tuple[int, ...],
    wavelength: float,
    reach_pixels: float | Floats,
    radians_per_second: float,
) -> Callable[[float], Floats]:
    """Where each pixel comes from at each time, as it circles its own place in step with its neighbours."""
    first, second = (reach_pixels * smooth_noise(rng, size, wavelength, 2, np.float64) for _ in range(2))
    home = np.indices(size)[::-1].transpose(1, 2, 0)
    return lambda time: np.ascontiguousarray(
        home + np.sin(radians_per_second * time) * first + np.cos(radians_per_second * time) * second,
        np.float32,
    )
