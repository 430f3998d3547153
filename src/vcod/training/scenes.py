"""Scenes to learn from. Camouflage stills nearly all show one large object; footage mostly does not."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.models.cues import resize
from vcod.training.crops import crop_around_object, crop_without_object
from vcod.training.imaging import Size, blend, erase, log_uniform, smooth_noise, surroundings, transform
from vcod.training.pictures import Picture, Pool

_ATTEMPTS = 8
_LEAST_TEXTURE = 2


@dataclass(frozen=True, eq=False)
class Scene:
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


def natural(rng: Generator, pool: Pool, stage: Stage) -> Scene:
    """A picture much as it was taken."""
    picture = crop_around_object(rng, pool.draw(rng), stage.size)
    return Scene(picture.image, picture.alpha, picture.previous)


def empty(rng: Generator, pool: Pool, stage: Stage) -> Scene:
    """Habitat alone: a crop that misses the object, or a wide view with the object painted out."""
    if rng.random() < 0.06:
        return Scene(_noise(rng, stage.size), np.zeros(stage.size, np.float32))
    backdrop = _backdrop(rng, pool, stage.size, smallest_crop=rng.uniform(0.2, 0.55))
    if rng.random() < 0.25:
        backdrop = _add_seams(rng, pool, backdrop)
    return Scene(backdrop.image, backdrop.alpha, backdrop.previous)


def distant(rng: Generator, pool: Pool, stage: Stage) -> Scene:
    """Small objects, each with some of the surroundings that hide it."""
    source, size = _draw_object(rng, pool), stage.size
    if source.alpha.mean() < 0.2 and rng.random() < 0.5:
        backdrop = _own_backdrop(rng, source, size)
    else:
        backdrop = _backdrop(rng, pool, size)
    backdrop = _add_seams(rng, pool, backdrop)
    image, alpha = backdrop.image, backdrop.alpha
    for _ in range(rng.choice([1, 2, 3], p=[0.85, 0.1, 0.05])):
        layer, shape, extent = _place(rng, source, size, log_uniform(rng, *stage.object_shares))
        reach = surroundings(shape, (3 + float(shape.sum()) ** 0.5) * rng.uniform(0.4, 2.5)) * extent
        cover = np.maximum(reach, shape) if rng.random() < 0.7 else shape
        image = blend(image, _recolour(layer, reach * (1 - shape), image, reach, rng.uniform(0.6, 1)), cover)
        alpha = np.maximum(alpha * (1 - cover), shape)
    return Scene(image, alpha, backdrop=backdrop)


def disguised(rng: Generator, pool: Pool, stage: Stage) -> Scene:
    """A silhouette in the backdrop's own texture, which little but its motion gives away."""
    size = stage.size
    backdrop = _add_seams(rng, pool, _backdrop(rng, pool, size))
    if rng.random() < 0.12:
        backdrop = Picture(_noise(rng, size), backdrop.alpha)
    layer, shape = _silhouette(rng, pool, stage)
    skin = np.roll(backdrop.image, rng.integers(-60, 61, 2), axis=(0, 1))
    skin = blend(skin, layer, np.full(size, max(0, rng.uniform(-0.4, 0.5)), np.float32))
    skin = _recolour(skin, shape, backdrop.image, shape, rng.uniform(0.6, 1))
    return Scene(blend(backdrop.image, skin, shape), shape, backdrop=backdrop, needs_motion=True)


def painted(rng: Generator, pool: Pool, stage: Stage) -> Scene:
    """Something in plain view, such as a car, in blotches of its surroundings' colours."""
    picture = crop_around_object(rng, max((pool.draw(rng) for _ in range(4)), key=_contrast), stage.size)
    ground = cv2.blur(picture.image, (9, 9))[picture.alpha < 0.1]
    if not len(ground):
        return Scene(picture.image, picture.alpha)
    blotches = smooth_noise(rng, stage.size, log_uniform(rng, 6, 40), 4).argmax(-1)
    paint = rng.choice(ground, 4)[blotches]
    # Paint changes an object's colours and leaves its shading.
    light = cv2.cvtColor(picture.image, cv2.COLOR_RGB2GRAY).astype(np.float32) + 20
    shading = (light / cv2.GaussianBlur(light, (0, 0), 6)) ** rng.uniform(0.4, 1)
    skin = cv2.convertScaleAbs(cv2.blur(paint, (2, 2)) * shading[..., None])
    return Scene(blend(picture.image, skin, picture.alpha * np.float32(rng.uniform(0.8, 1))), picture.alpha)


def invisible(rng: Generator, pool: Pool, stage: Stage, habitat: Scene) -> Scene | None:
    """The same picture, in which a part of the ground has just moved, if it has the texture to show that."""
    _, shape = _silhouette(rng, pool, stage)
    texture = cv2.absdiff(habitat.image, cv2.blur(habitat.image, (9, 9)))
    if cv2.mean(texture, (shape > 0.5).view(np.uint8))[1] < _LEAST_TEXTURE:
        return None
    return Scene(habitat.image, shape, needs_motion=True)


SCENES: dict[str, Callable[[Generator, Pool, Stage], Scene]] = {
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
    return _place(rng, _draw_object(rng, pool), stage.size, log_uniform(rng, 2 * least, max(most, 0.15)))[:2]


def _noise(rng: Generator, size: Size) -> Pixels:
    """Ground with no things in it, from static to clouds."""
    grain = log_uniform(rng, 1, 8)
    layers = sum(
        smooth_noise(rng, size, grain * 3**octave, 3) * rng.uniform(0, 1) ** octave for octave in range(3)
    )
    colours = rng.uniform(8, 25) * (
        np.full((3, 3), 0.6) + rng.uniform(0, 1) ** 2 * rng.standard_normal((3, 3))
    )
    return cv2.convertScaleAbs(cv2.transform(layers, np.c_[colours, rng.normal(120, 25, 3)]))


def _draw_object(rng: Generator, pool: Pool) -> Picture:
    """Prefers an object that the picture's edge does not cut, since pasting would show the cut."""
    for _ in range(_ATTEMPTS):
        picture = pool.draw(rng)
        alpha = picture.alpha
        on_edge = alpha[[0, -1]].sum() + alpha[:, [0, -1]].sum()
        if on_edge < 0.2 * alpha.sum() ** 0.5:
            break
    return picture


def _own_backdrop(rng: Generator, picture: Picture, size: Size) -> Picture:
    view = crop_around_object(rng, replace(picture, previous=None), size)
    return Picture(erase(rng, view.image, view.alpha), np.zeros(size, np.float32))


def _backdrop(rng: Generator, pool: Pool, size: Size, smallest_crop: float = 0.55) -> Picture:
    for _ in range(_ATTEMPTS):
        picture = pool.draw(rng)
        if crop := crop_without_object(rng, picture, size, smallest_crop):
            return crop
        if picture.alpha.mean() < 0.1:
            break
    return _own_backdrop(rng, picture, size)


def _add_seams(rng: Generator, pool: Pool, backdrop: Picture) -> Picture:
    """Paste in soft patches of nothing, so that a pasted patch is no sign of an object."""
    if backdrop.previous is not None or rng.random() < 0.3:
        return backdrop
    size = backdrop.image.shape[:2]
    other = _backdrop(rng, pool, size).image
    cover = np.clip(2 * smooth_noise(rng, size, rng.uniform(40, 140)) - 1, 0, 1)
    return replace(
        backdrop, image=blend(backdrop.image, _recolour(other, cover, backdrop.image, cover, 0.9), cover)
    )


def _place(rng: Generator, picture: Picture, size: Size, area_share: float) -> tuple[Pixels, Floats, Floats]:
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


def _recolour(layer: Pixels, where: Floats, target: Pixels, target_where: Floats, strength: float) -> Pixels:
    """Move the layer's mean colour in one region towards the target's in another."""
    regions = [(weights > 0.3).view(np.uint8) for weights in (where, target_where)]
    if not all(region.any() for region in regions):
        return layer
    shift = np.subtract(cv2.mean(target, regions[1]), cv2.mean(layer, regions[0])) * strength
    return cv2.add(layer, tuple(shift))
