"""Small image operations that the augmentations share."""

from collections.abc import Mapping
from typing import Any, TypeAlias, TypeVar

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels

T = TypeVar("T")
Size: TypeAlias = tuple[int, int]
"""(height, width)."""


def choose(rng: Generator, shares: Mapping[T, float]) -> T:
    weights = np.array(list(shares.values()))
    return list(shares)[rng.choice(len(weights), p=weights / weights.sum())]


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def blend(under: Pixels, over: Pixels, alpha: Floats) -> Pixels:
    return cv2.blendLinear(under, over, 1 - alpha, alpha)


def surroundings(alpha: Floats, radius: float) -> Floats:
    """1 on the object and up to half of `radius` around it, fading to 0 at `radius`."""
    distance = cv2.distanceTransform((alpha < 0.1).view(np.uint8), cv2.DIST_L2, 3)
    return np.clip(2 - 2 * np.minimum(distance, radius) / radius, 0, 1)


def transform(image: NDArray[Any], matrix: NDArray[Any], size: Size, *, mirror: bool = True) -> NDArray[Any]:
    """Apply an affine map. Beyond the image's edges lies its mirror image, or else zero."""
    border = cv2.BORDER_REFLECT_101 if mirror else cv2.BORDER_CONSTANT
    return cv2.warpAffine(image, matrix, size[::-1], borderMode=border)


def erase(rng: Generator, image: Pixels, alpha: Floats) -> Pixels:
    """Cover the object with other parts of the picture, softly enough to leave no silhouette."""
    if not alpha.any():
        return image
    size = height, width = alpha.shape
    hole = surroundings(alpha, 8 + 0.15 * float(alpha.sum()) ** 0.5)
    usable = 1 - hole
    mean_colour = cv2.mean(image, (usable > 0.5).view(np.uint8))[:3]
    filling = np.full_like(image, mean_colour)
    # Each donor covers those before it, and the last are the nearest, which match best.
    for reach in (0.6, 0.5, 0.4, 0.3, 0.2):
        angle = rng.uniform(0, 2 * np.pi)
        shift = np.array(
            [[1, 0, round(reach * width * np.cos(angle))], [0, 1, round(reach * height * np.sin(angle))]],
            float,
        )
        filling = blend(filling, transform(image, shift, size), transform(usable, shift, size))
    return blend(image, filling, hole)
