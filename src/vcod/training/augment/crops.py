"""Windows on a picture: around its object, or clear of it."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcod.media.resizing import resize
from vcod.training.augment.imaging import Size, log_uniform
from vcod.training.data.pictures import Picture


def _window(rng: Generator, within: Size, aspect: float, scale: float) -> tuple[slice, slice]:
    """A random window whose sides are `scale` times those of the largest one of its aspect."""
    width = max(1, round(scale * min(within[1], within[0] * aspect)))
    height = min(max(1, round(width / aspect)), within[0])
    top, left = rng.integers(within[0] - height + 1), rng.integers(within[1] - width + 1)
    return slice(top, top + height), slice(left, left + width)


def _cut(rng: Generator, picture: Picture, window: tuple[slice, slice], size: Size) -> Picture:
    mirrored = rng.random() < 0.5

    def cut(image: NDArray[Any]) -> NDArray[Any]:
        return resize(cv2.flip(image[window], 1) if mirrored else image[window], size)

    previous = None if picture.previous is None else cut(picture.previous)
    return Picture(cut(picture.image), cut(picture.alpha).clip(0, 1), previous)


def crop_around_object(rng: Generator, picture: Picture, size: Size) -> Picture:
    """A window that keeps most of the object, where some window can."""
    height, width = picture.alpha.shape
    # Stretching towards the picture's own shape loses less of it.
    aspect = (size[1] / size[0]) ** 0.5 * (width / height) ** 0.5 * log_uniform(rng, 0.9, 1.1)
    for _ in range(6):
        window = _window(rng, (height, width), aspect, min(1, rng.uniform(0.65, 1.15)))
        if picture.alpha[window].sum() >= 0.7 * picture.alpha.sum():
            break
    return _cut(rng, picture, window, size)


def crop_without_object(rng: Generator, picture: Picture, size: Size, smallest: float) -> Picture | None:
    """A large window with no object in it, at a scale of `smallest` or more."""
    # In the neighbouring frame the object is a little way off.
    margin = 3 if picture.previous is None else max(picture.alpha.shape) // 10
    occupied = cv2.dilate((picture.alpha > 0).view(np.uint8), np.ones((margin, margin), np.uint8))
    for scale in np.linspace(1, smallest, 60):
        aspect = size[1] / size[0] * log_uniform(rng, 0.75, 1.33)
        window = _window(rng, occupied.shape, aspect, scale)
        if not occupied[window].any():
            return _cut(rng, picture, window, size)
    return None
