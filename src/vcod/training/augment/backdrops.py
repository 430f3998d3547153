"""Ground with no object on it: the habitat of empty scenes, and what objects are pasted onto."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Pixels
from vcod.datasets.synthetic.fields import smooth_noise
from vcod.training.augment.crops import crop_around_object, crop_without_object
from vcod.training.augment.imaging import Size, blend, erase, log_uniform
from vcod.training.augment.pasting import recolour
from vcod.training.data.pictures import Picture, Pool

_ATTEMPTS = 8


def draw_backdrop(rng: Generator, pool: Pool, size: Size, smallest_crop: float = 0.55) -> Picture:
    for _ in range(_ATTEMPTS):
        picture = pool.draw(rng)
        if crop := crop_without_object(rng, picture, size, smallest_crop):
            return crop
        if picture.alpha.mean() < 0.1:
            break
    return own_backdrop(rng, picture, size)


def own_backdrop(rng: Generator, picture: Picture, size: Size) -> Picture:
    view = crop_around_object(rng, replace(picture, previous=None), size)
    return Picture(erase(rng, view.image, view.alpha), np.zeros(size, np.float32))


def add_seams(rng: Generator, pool: Pool, backdrop: Picture) -> Picture:
    """Paste in soft patches of nothing, so that a pasted patch is no sign of an object."""
    if backdrop.previous is not None or rng.random() < 0.3:
        return backdrop
    size = backdrop.image.shape[:2]
    other = draw_backdrop(rng, pool, size).image
    cover = np.clip(2 * smooth_noise(rng, size, rng.uniform(40, 140)) - 1, 0, 1)
    return replace(
        backdrop, image=blend(backdrop.image, recolour(other, cover, backdrop.image, cover, 0.9), cover)
    )


def noise_ground(rng: Generator, size: Size) -> Pixels:
    """Ground with no things in it, from static to clouds."""
    grain = log_uniform(rng, 1, 8)
    layers = sum(
        smooth_noise(rng, size, grain * 3**octave, 3) * rng.uniform(0, 1) ** octave for octave in range(3)
    )
    colours = rng.uniform(8, 25) * (
        np.full((3, 3), 0.6) + rng.uniform(0, 1) ** 2 * rng.standard_normal((3, 3))
    )
    return cv2.convertScaleAbs(cv2.transform(layers, np.c_[colours, rng.normal(120, 25, 3)]))
