"""Invents the frame before a still: the camera, the object and the foliage each move, or do not."""

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.models.motion import pixel_grid, warp
from vcod.training.imaging import Size, blend, erase, log_uniform, smooth_noise
from vcod.training.scenes import Scene

# Hidden animals mostly keep still, so stillness must not come to mean that nothing is there.
_RESTING_SHARE = 0.3


def previous_frame(rng: Generator, scene: Scene) -> Pixels:
    if scene.previous is not None:
        return scene.previous
    size = scene.alpha.shape
    filmed_before = scene.backdrop.previous if scene.backdrop else None
    if filmed_before is not None:
        return _move_object(rng, scene, filmed_before)
    resting = not scene.needs_motion and rng.random() < _RESTING_SHARE
    before = scene.image
    if scene.alpha.any() and not resting:
        behind = scene.backdrop.image if scene.backdrop else erase(rng, scene.image, scene.alpha)
        # Only what the object hides is replaced, so that its pasted surroundings stay where they are.
        before = _move_object(
            rng, scene, blend(scene.image, behind, cv2.dilate(scene.alpha, np.ones((3, 3))))
        )
    return warp(before, _camera(rng, size) + _parallax(rng, before) + _wind(rng, before))


def _heading(rng: Generator) -> Floats:
    angle = rng.uniform(0, 2 * np.pi)
    return np.array([np.cos(angle), np.sin(angle)], np.float32)


def _move_object(rng: Generator, scene: Scene, behind: Pixels) -> Pixels:
    size = scene.alpha.shape
    span = float(scene.alpha.sum()) ** 0.5 + 1
    step = log_uniform(rng, 1.5 if scene.needs_motion else 0.5, np.clip(span, 8, 30))
    # Limbs move against the body, and now and then they alone move.
    limbs = smooth_noise(rng, size, span * rng.uniform(0.3, 1) + 4, 2) * min(
        step * rng.uniform(0.1, 0.6), span / 8
    )
    body = step * _heading(rng) if scene.needs_motion or rng.random() < 0.75 else 0
    origins = pixel_grid(*size) + limbs + body
    return blend(behind, warp(scene.image, origins), warp(scene.alpha, origins))


def _camera(rng: Generator, size: Size) -> Floats:
    if rng.random() < 0.3:
        return pixel_grid(*size)
    step = log_uniform(rng, 0.3, 30)
    matrix = cv2.getRotationMatrix2D(
        (size[1] / 2, size[0] / 2), rng.normal(0, step / 20), 1 + rng.normal(0, step / 800)
    )
    matrix[:, 2] += step * _heading(rng)
    return cv2.transform(pixel_grid(*size), matrix)


def _region(rng: Generator, image: Pixels, wavelength: float, rarity: float) -> Floats:
    """A random part of the picture, whose outline tends to follow its colours as real things' do."""
    colour = cv2.transform(cv2.blur(image, (7, 7)).astype(np.float32), rng.standard_normal((1, 3)))
    colour = (colour - colour.mean()) / (colour.std() + 1)
    level = 0.7 * smooth_noise(rng, colour.shape, wavelength) + rng.uniform(0, 0.8) * colour
    return np.clip((level - rarity) * rng.uniform(1, 6), 0, 1)[..., None]


def _parallax(rng: Generator, image: Pixels) -> Floats | float:
    if rng.random() < 0.65:
        return 0
    return _region(rng, image, rng.uniform(120, 400), 0.2) * _heading(rng) * log_uniform(rng, 0.5, 8)


def _wind(rng: Generator, image: Pixels) -> Floats | float:
    if rng.random() < 0.55:
        return 0
    sway = smooth_noise(rng, image.shape[:2], log_uniform(rng, 15, 120), 2) * log_uniform(rng, 0.3, 3)
    return _region(rng, image, rng.uniform(60, 250), rng.uniform(-0.3, 1)) * sway
