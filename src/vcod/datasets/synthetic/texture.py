"""Ground as seen from above: things of many sizes heaped on each other, and lit from one side."""

import cv2
import numpy as np

from vcod.arrays import Floats
from vcod.datasets.synthetic.fields import smooth_noise

_STONE_COLOURS = np.array(
    [(172, 152, 120), (150, 128, 98), (128, 112, 92), (190, 174, 146), (108, 90, 70), (146, 138, 124)]
)
_LEAF_COLOURS = np.array([(132, 106, 76), (116, 92, 68), (142, 122, 88), (114, 104, 76)])


def noise(rng: np.random.Generator, shape: tuple[int, int], grain_pixels: float) -> Floats:
    """Clouds with a standard deviation of 1, and detail at every scale below `grain_pixels`."""
    total = np.zeros(shape, np.float32)
    while grain_pixels >= 1:
        total += grain_pixels**0.4 * smooth_noise(rng, shape, grain_pixels)
        grain_pixels /= 2
    return total / total.std()


def sunlight(relief: Floats) -> Floats:
    """The brightness, about 1, of a surface whose height in pixels is `relief`. The sun is at top left."""
    down, across = np.gradient(relief)
    return (1 + 0.55 * (down + across)) / np.sqrt(1 + 0.3 * (down**2 + across**2))


def gravel(rng: np.random.Generator, shape: tuple[int, int], stone_pixels: float, leaves: int = 0) -> Floats:
    """RGB from 0 to 255: sand, grit and stones of up to `stone_pixels` in radius, under some dry leaves."""
    # Each pixel holds the number of the topmost thing on it, and 0 is sand.
    things = np.zeros(shape, np.int32)
    colours = [_STONE_COLOURS[1]]
    for scale, coverage in ((0.25, 0.9), (0.5, 0.6), (1.0, 0.22)):
        radius = scale * stone_pixels
        count = round(coverage * things.size / (2 * radius**2))
        _scatter(rng, things, _stones(rng, count) * radius, first_number=len(colours))
        colours += list(rng.choice(_STONE_COLOURS, count) * rng.uniform(0.85, 1.15, (count, 1)))
    _scatter(rng, things, _leaves(rng, leaves) * 2.6 * stone_pixels, first_number=len(colours))
    colours += list(rng.choice(_LEAF_COLOURS, leaves))

    is_inside = (things == np.roll(things, 1, axis=0)) & (things == np.roll(things, 1, axis=1))
    depth = cv2.distanceTransform(is_inside.astype(np.uint8), cv2.DIST_L2, 5)
    relief = cv2.GaussianBlur(1.3 * np.sqrt(depth), (0, 0), 0.8) + 0.12 * noise(rng, shape, 4)
    crevices = np.clip(0.72 + 0.16 * relief, 0, 1.05)
    damp = 1 + 0.07 * noise(rng, shape, 16 * stone_pixels)
    light = sunlight(relief.astype(np.float32)) * crevices * damp
    return (np.array(colours)[things] * light[..., None]).astype(np.float32)


def _stones(rng: np.random.Generator, count: int) -> np.ndarray:
    """(count, corners) outlines of radius about 1, with points as complex numbers."""
    angles = np.linspace(0, 2 * np.pi, 9, endpoint=False)
    outlines = np.cos(angles) + 1j * np.sin(angles) * rng.uniform(0.55, 1, (count, 1))
    return outlines * rng.uniform(0.8, 1.15, outlines.shape) * rng.uniform(0.6, 1.2, (count, 1))


def _leaves(rng: np.random.Generator, count: int) -> np.ndarray:
    """Like `_stones`, but pointed at both ends and curled."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    along = np.cos(angles)
    across = 0.4 * np.sin(angles) * np.abs(np.sin(angles)) * (1 - 0.3 * along)
    curl = rng.uniform(-0.3, 0.3, (count, 1)) * along**2
    return (along + 1j * (across + curl)) * rng.uniform(0.6, 1.2, (count, 1))


def _scatter(rng: np.random.Generator, things: np.ndarray, outlines: np.ndarray, first_number: int) -> None:
    """Drop each outline anywhere on `things`, at any angle."""
    height, width = things.shape
    x, y, turns = rng.random((3, len(outlines), 1))
    placed = outlines * np.exp(2j * np.pi * turns) + x * width + 1j * y * height
    corners = np.stack([placed.real, placed.imag], axis=-1).round().astype(np.int32)
    for number, outline in enumerate(corners, first_number):
        cv2.fillPoly(things, [outline], (number,))
