"""The augmentation of section 4.2.1 of the MSVCOD paper, applied alike to both frames."""

from collections.abc import Callable
from typing import Any

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcod.arrays import Pixels
from vcod.media.resizing import resize
from vcod.training.data.pictures import Picture


def augment(rng: Generator, picture: Picture, side: int) -> Picture:
    """Rescale by 0.5 to 2, crop to `side` × `side` with black where that is too little, flip and distort."""
    scale, mirrored = rng.uniform(0.5, 2), rng.random() < 0.5
    height, width = (max(1, round(scale * length)) for length in picture.alpha.shape)
    top, left = (rng.integers(max(0, length - side) + 1) for length in (height, width))
    distort = _distortion(rng)

    def cut(image: NDArray[Any]) -> NDArray[Any]:
        crop = resize(image, (height, width))[top : top + side, left : left + side]
        crop = cv2.flip(crop, 1) if mirrored else crop
        crop = distort(crop) if crop.ndim == 3 else crop
        return cv2.copyMakeBorder(crop, 0, side - crop.shape[0], 0, side - crop.shape[1], cv2.BORDER_CONSTANT)

    previous = None if picture.previous is None else cut(picture.previous)
    return Picture(cut(picture.image), cut(picture.alpha), previous)


def _distortion(rng: Generator) -> Callable[[Pixels], Pixels]:
    """The paper gives no ranges. These are the ones usual in segmentation, each used half of the time."""
    brightness, contrast, saturation, hue = np.where(
        rng.random(4) < 0.5, rng.uniform([-32, 0.5, 0.5, -18], [32, 1.5, 1.5, 18]), [0, 1, 1, 0]
    )
    levels = np.arange(256)
    tones = ((levels + brightness).clip(0, 255) * contrast).clip(0, 255).astype(np.uint8)
    # OpenCV's hues run to 180.
    colours = np.dstack([(levels + round(hue)) % 180, (levels * saturation).clip(0, 255), levels]).astype(
        np.uint8
    )

    def distort(image: Pixels) -> Pixels:
        hsv = cv2.cvtColor(cv2.LUT(image, tones), cv2.COLOR_RGB2HSV)
        return cv2.cvtColor(cv2.LUT(hsv, colours), cv2.COLOR_HSV2RGB)

    return distort
