"""Taking an object from one picture, and fitting it into another."""

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.media.resizing import resize
from vcod.training.augment.imaging import Size, transform
from vcod.training.data.pictures import Picture, Pool

_ATTEMPTS = 8


def draw_object(rng: Generator, pool: Pool) -> Picture:
    """Prefers an object that the picture's edge does not cut, since pasting would show the cut."""
    for _ in range(_ATTEMPTS):
        picture = pool.draw(rng)
        alpha = picture.alpha
        on_edge = alpha[[0, -1]].sum() + alpha[:, [0, -1]].sum()
        if on_edge < 0.2 * alpha.sum() ** 0.5:
            break
    return picture


def place(rng: Generator, picture: Picture, size: Size, area_share: float) -> tuple[Pixels, Floats, Floats]:
    """Shrink, turn and move a picture. Returns it, its object, and its extent with faded edges."""
    scale = min(1, (area_share * size[0] * size[1] / max(float(picture.alpha.sum()), 1)) ** 0.5)
    small = max(2, round(picture.alpha.shape[0] * scale)), max(2, round(picture.alpha.shape[1] * scale))
    image, alpha = resize(picture.image, small), resize(picture.alpha, small).clip(0, 1)
    if rng.random() < 0.5:
        image, alpha = cv2.flip(image, 1), cv2.flip(alpha, 1)
    moments = cv2.moments(alpha + 1e-6)
    centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
    matrix = cv2.getRotationMatrix2D(tuple(centre), rng.normal(0, 15), 1)
    matrix[:, 2] += rng.uniform(0.08, 0.92, 2) * size[::-1] - centre
    inside = cv2.distanceTransform(np.pad(np.ones(small, np.uint8), 1), cv2.DIST_L1, 3)[1:-1, 1:-1]
    extent = np.minimum(inside / (0.15 * min(small)), 1)
    return (
        transform(image, matrix, size),
        transform(alpha, matrix, size, mirror=False),
        transform(extent, matrix, size, mirror=False),
    )


def recolour(layer: Pixels, where: Floats, target: Pixels, target_where: Floats, strength: float) -> Pixels:
    """Move the layer's mean colour in one region towards the target's in another."""
    regions = [(weights > 0.3).view(np.uint8) for weights in (where, target_where)]
    if not all(region.any() for region in regions):
        return layer
    shift = np.subtract(cv2.mean(target, regions[1]), cv2.mean(layer, regions[0])) * strength
    return cv2.add(layer, tuple(shift))
