"""Scenes to learn from. Camouflage stills nearly all show one large object; footage mostly does not."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.datasets.synthetic.fields import smooth_noise
from vcod.training.augment.backdrops import add_seams, draw_backdrop, noise_ground, own_backdrop
from vcod.training.augment.crops import crop_around_object
from vcod.training.augment.imaging import Size, blend, log_uniform, surroundings
from vcod.training.augment.pasting import draw_object, place, recolour
from vcod.training.data.pictures import Picture, Pool

_LEAST_TEXTURE = 2


@dataclass(frozen=True, eq=False)
class Composite:
    image: Pixels
    alpha: Floats
    previous: Pixels | None = None
    """The real frame before, objects and all."""
    backdrop: Picture | None = None
    """What lies behind pasted objects."""
    needs_motion: bool = False
    """The object cannot be found in one frame."""


@dataclass(frozen=True)
class Stage:
    size: Size
    object_shares: tuple[float, float] = (0.001, 0.05)
    """The least and the most of the frame that a pasted object covers."""


def natural(rng: Generator, pool: Pool, stage: Stage) -> Composite:
    """A picture much as it was taken."""
    picture = crop_around_object(rng, pool.draw(rng), stage.size)
    return Composite(picture.image, picture.alpha, picture.previous)


def empty(rng: Generator, pool: Pool, stage: Stage) -> Composite:
    """Habitat alone: a crop that misses the object, or a wide view with the object painted out."""
    if rng.random() < 0.06:
        return Composite(noise_ground(rng, stage.size), np.zeros(stage.size, np.float32))
    backdrop = draw_backdrop(rng, pool, stage.size, smallest_crop=rng.uniform(0.2, 0.55))
    if rng.random() < 0.25:
        backdrop = add_seams(rng, pool, backdrop)
    return Composite(backdrop.image, backdrop.alpha, backdrop.previous)


def distant(rng: Generator, pool: Pool, stage: Stage) -> Composite:
    """Small objects, each with some of the surroundings that hide it."""
    source, size = draw_object(rng, pool), stage.size
    if source.alpha.mean() < 0.2 and rng.random() < 0.5:
        backdrop = own_backdrop(rng, source, size)
    else:
        backdrop = draw_backdrop(rng, pool, size)
    backdrop = add_seams(rng, pool, backdrop)
    image, alpha = backdrop.image, backdrop.alpha
    for _ in range(rng.choice([1, 2, 3], p=[0.85, 0.1, 0.05])):
        layer, shape, extent = place(rng, source, size, log_uniform(rng, *stage.object_shares))
        reach = surroundings(shape, (3 + float(shape.sum()) ** 0.5) * rng.uniform(0.4, 2.5)) * extent
        cover = np.maximum(reach, shape) if rng.random() < 0.7 else shape
        image = blend(image, recolour(layer, reach * (1 - shape), image, reach, rng.uniform(0.6, 1)), cover)
        alpha = np.maximum(alpha * (1 - cover), shape)
    return Composite(image, alpha, backdrop=backdrop)


def disguised(rng: Generator, pool: Pool, stage: Stage) -> Composite:
    """A silhouette in the backdrop's own texture, which little but its motion gives away."""
    size = stage.size
    backdrop = add_seams(rng, pool, draw_backdrop(rng, pool, size))
    if rng.random() < 0.12:
        backdrop = Picture(noise_ground(rng, size), backdrop.alpha)
    layer, shape = _silhouette(rng, pool, stage)
    skin = np.roll(backdrop.image, rng.integers(-60, 61, 2), axis=(0, 1))
    skin = blend(skin, layer, np.full(size, max(0, rng.uniform(-0.4, 0.5)), np.float32))
    skin = recolour(skin, shape, backdrop.image, shape, rng.uniform(0.6, 1))
    return Composite(blend(backdrop.image, skin, shape), shape, backdrop=backdrop, needs_motion=True)


def painted(rng: Generator, pool: Pool, stage: Stage) -> Composite:
    """Something in plain view, such as a car, in blotches of its surroundings' colours."""
    picture = crop_around_object(rng, max((pool.draw(rng) for _ in range(4)), key=_contrast), stage.size)
    ground = cv2.blur(picture.image, (9, 9))[picture.alpha < 0.1]
    if not len(ground):
        return Composite(picture.image, picture.alpha)
    blotches = smooth_noise(rng, stage.size, log_uniform(rng, 6, 40), 4).argmax(-1)
    paint = rng.choice(ground, 4)[blotches]
    # Paint changes an object's colours and leaves its shading.
    light = cv2.cvtColor(picture.image, cv2.COLOR_RGB2GRAY).astype(np.float32) + 20
    shading = (light / cv2.GaussianBlur(light, (0, 0), 6)) ** rng.uniform(0.4, 1)
    skin = cv2.convertScaleAbs(cv2.blur(paint, (2, 2)) * shading[..., None])
    return Composite(
        blend(picture.image, skin, picture.alpha * np.float32(rng.uniform(0.8, 1))), picture.alpha
    )


def invisible(rng: Generator, pool: Pool, stage: Stage, habitat: Composite) -> Composite | None:
    """The same picture, in which a part of the ground has just moved, if it has the texture to show that."""
    _, shape = _silhouette(rng, pool, stage)
    texture = cv2.absdiff(habitat.image, cv2.blur(habitat.image, (9, 9)))
    if cv2.mean(texture, (shape > 0.5).view(np.uint8))[1] < _LEAST_TEXTURE:
        return None
    return Composite(habitat.image, shape, needs_motion=True)


SCENES: dict[str, Callable[[Generator, Pool, Stage], Composite]] = {
    "natural": natural,
    "empty": empty,
    "distant": distant,
    "disguised": disguised,
    "painted": painted,
}


def _contrast(picture: Picture) -> float:
    inside = (picture.alpha > 0.5).view(np.uint8)
    return float(
        np.linalg.norm(np.subtract(*(cv2.mean(picture.image, part) for part in (inside, 1 - inside))))
    )


def _silhouette(rng: Generator, pool: Pool, stage: Stage) -> tuple[Pixels, Floats]:
    """A real object's picture and outline. Motion can hide a large one as well as a small one."""
    least, most = stage.object_shares
    return place(rng, draw_object(rng, pool), stage.size, log_uniform(rng, 2 * least, max(most, 0.15)))[:2]
