"""Invents the frame before a still: the camera, the object and the foliage each move, or do not."""

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.datasets.synthetic.fields import smooth_noise, swaying
from vcod.datasets.synthetic.motion import Pose
from vcod.datasets.synthetic.scene import Body, Scene
from vcod.motion.flow import pixel_grid, warp
from vcod.training.augment.imaging import blend, erase, log_uniform
from vcod.training.augment.scenes import Composite

# Hidden animals mostly keep still, so stillness must not come to mean that nothing is there.
_RESTING_SHARE = 0.3
_AT_REST = Pose(0, 0)


def previous_frame(rng: Generator, still: Composite) -> Pixels:
    """The real one, or else the picture taken apart into a `Scene` and rendered a step away."""
    if still.previous is not None:
        return still.previous
    size, ground, bodies = still.alpha.shape, still.image, []
    if still.backdrop and still.backdrop.previous is not None:
        return Scene(size, still.backdrop.previous, lambda _: _AT_REST, [_moved(rng, still)]).render(0)[0]
    if still.alpha.any() and (still.needs_motion or rng.random() >= _RESTING_SHARE):
        behind = still.backdrop.image if still.backdrop else erase(rng, still.image, still.alpha)
        # Only what the object hides is replaced, so that its pasted surroundings stay where they are.
        ground, bodies = (
            blend(still.image, behind, cv2.dilate(still.alpha, np.ones((3, 3)))),
            [_moved(rng, still)],
        )
    camera, origins = _camera(rng, size[1]), _wind(rng, ground) + _parallax(rng, ground)
    return Scene(size, ground, lambda _: camera, bodies, lambda _: origins).render(0)[0]


def _heading(rng: Generator) -> complex:
    return complex(np.exp(2j * np.pi * rng.random()))


def _moved(rng: Generator, still: Composite) -> Body:
    size, span = still.alpha.shape, float(still.alpha.sum()) ** 0.5 + 1
    step = log_uniform(rng, 1.5 if still.needs_motion else 0.5, np.clip(span, 8, 30))
    # Limbs move against the body, and now and then they alone move.
    limbs = swaying(
        rng, size, span * rng.uniform(0.3, 1) + 4, min(step * rng.uniform(0.1, 0.6), span / 8), 0
    )(0)
    pose = Pose(step * _heading(rng) / size[1], 0) if still.needs_motion or rng.random() < 0.75 else _AT_REST
    return Body(warp(still.image, limbs), lambda _: warp(still.alpha, limbs), lambda _: pose, shaded=False)


def _camera(rng: Generator, width: int) -> Pose:
    if rng.random() < 0.3:
        return _AT_REST
    step = log_uniform(rng, 0.3, 30)
    return Pose(
        step * _heading(rng) / width, np.radians(rng.normal(0, step / 20)), 1 + rng.normal(0, step / 800)
    )


def _region(rng: Generator, image: Pixels, wavelength: float, rarity: float) -> Floats:
    """A random part of the picture, whose outline tends to follow its colours as real things' do."""
    colour = cv2.transform(cv2.blur(image, (7, 7)).astype(np.float32), rng.standard_normal((1, 3)))
    colour = (colour - colour.mean()) / (colour.std() + 1)
    level = 0.7 * smooth_noise(rng, colour.shape, wavelength) + rng.uniform(0, 0.8) * colour
    return np.clip((level - rarity) * rng.uniform(1, 6), 0, 1)[..., None]


def _parallax(rng: Generator, image: Pixels) -> Floats | float:
    if rng.random() < 0.65:
        return 0
    shift = _heading(rng) * log_uniform(rng, 0.5, 8)
    return (_region(rng, image, rng.uniform(120, 400), 0.2) * [shift.real, shift.imag]).astype(np.float32)


def _wind(rng: Generator, image: Pixels) -> Floats:
    """Where each pixel comes from."""
    if rng.random() < 0.55:
        return pixel_grid(*image.shape[:2])
    reach = _region(rng, image, rng.uniform(60, 250), rng.uniform(-0.3, 1)) * log_uniform(rng, 0.3, 3)
    return swaying(rng, image.shape[:2], log_uniform(rng, 15, 120), reach, 0)(0)
