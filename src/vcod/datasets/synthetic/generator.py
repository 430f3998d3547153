"""Random camouflage scenes from real materials, with each difficulty under control."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Mask
from vcod.datasets.synthetic.fields import swaying
from vcod.datasets.synthetic.materials import Materials
from vcod.datasets.synthetic.motion import Pose, handheld
from vcod.datasets.synthetic.scene import Body, Scene
from vcod.datasets.synthetic.texture import noise
from vcod.errors import VcodError


@dataclass(frozen=True)
class Plan:
    objects: int = 1
    area_share: float = 0.01
    """Of the frame, for each object."""
    motion: Literal["object", "camera", "simultaneous"] = "simultaneous"
    """What moves: MSVCOD's three patterns."""
    disguise: float = 0.0
    """From 0, the animal's own skin in the ground's colour, to 1, the ground's very texture."""
    rest_seconds: float = math.inf
    """When objects stop moving."""
    stems: int = 0
    """Swaying stems in front, which hide objects as they pass."""
    distractor: Literal["foliage", "water"] | None = None
    size: tuple[int, int] = (360, 640)

    def __post_init__(self) -> None:
        if not (0 < self.area_share < 0.5 and 0 <= self.disguise <= 1 and 0 <= self.objects < 255):
            raise VcodError(
                f"need 0 < area_share < 0.5, 0 <= disguise <= 1 and under 255 objects, not {self}"
            )


def generate_scene(materials: Materials, plan: Plan, seed: int) -> Scene:
    rng = np.random.default_rng(seed)
    ground = materials.ground(rng, plan.size)
    phase, reach = rng.uniform(0, 2 * np.pi), 0 if plan.motion == "object" else rng.uniform(1, 3)

    def camera(time: float) -> Pose:
        pose = handheld(time, phase)
        return Pose(reach * pose.place, reach * pose.heading_radians)

    bodies = [_animal(rng, materials, plan, ground, number + 1) for number in range(plan.objects)]
    bodies += [_stem(rng, plan.size, ground) for _ in range(plan.stems)]
    ripple = _ripple(rng, ground.shape[:2], plan.distractor) if plan.distractor else None
    return Scene(plan.size, ground, camera, bodies, ripple)


def _animal(rng: Generator, materials: Materials, plan: Plan, ground: Floats, object_id: int) -> Body:
    height, width = plan.size
    skin, outline = materials.animal(rng, plan.area_share * height * width)
    borrowed = _patch(rng, ground, outline.shape)
    skin = skin + 0.8 * (ground.mean((0, 1)) - skin[outline].mean(0))
    skin = (1 - plan.disguise) * skin + plan.disguise * borrowed
    # Each keeps to its own strip of the frame, where it paces to and fro.
    home = complex(0.8 * ((object_id - 0.5) / plan.objects - 0.5), rng.uniform(-0.25, 0.25) * height / width)
    pace, phase = (0 if plan.motion == "camera" else rng.uniform(0.4, 1.2)), rng.uniform(0, 2 * np.pi)
    bend = swaying(rng, outline.shape, max(outline.shape) / 2, 0.015 * max(outline.shape), 6 * pace)

    def pose(time: float) -> Pose:
        angle = pace * min(time, plan.rest_seconds) + phase
        return Pose(
            home + complex(0.15 * np.sin(angle) / plan.objects, 0.03 * np.sin(1.7 * angle)),
            0.15 * np.sin(angle),
        )

    def bent(time: float) -> Mask:
        return (
            cv2.remap(outline.astype(np.float32), bend(min(time, plan.rest_seconds)), None, cv2.INTER_LINEAR)
            >= 0.5
        )

    return Body(skin.astype(np.float32), bent, pose, object_id, shaded=False)


def _stem(rng: Generator, size: tuple[int, int], ground: Floats) -> Body:
    shape = (2 * size[0], max(2, round(size[1] * rng.uniform(0.008, 0.03))))
    place, lean, phase = rng.uniform(-0.4, 0.4), rng.normal(0, 0.25), rng.uniform(0, 2 * np.pi)
    return Body(
        _patch(rng, ground, shape) * np.float32(rng.uniform(0.6, 1.2)),
        lambda time: np.ones(shape, bool),
        lambda time: Pose(place + 0.004 * np.sin(3 * time + phase), lean + 0.02 * np.sin(2 * time + phase)),
        shaded=False,
    )


def _ripple(rng: Generator, shape: tuple[int, ...], kind: str) -> Callable[[float], Floats]:
    """Water quivers quickly below a shore line, and foliage sways slowly in clumps."""
    side = min(shape)
    if kind == "water":
        below_shore = np.linspace(-8, 8, shape[0])[:, None] + noise(rng, (shape[0], shape[1]), side)
        return swaying(rng, shape, side / 20, side / 200 * below_shore.clip(0, 1)[..., None], 9)
    where = 2 * noise(rng, (shape[0], shape[1]), side / 2)
    return swaying(rng, shape, side / 5, side / 120 * where.clip(0, 1)[..., None], 3)


def _patch(rng: Generator, ground: Floats, shape: tuple[int, ...]) -> Floats:
    rows, columns = (
        (rng.integers(max(1, limit - length)) + np.arange(length)) % limit
        for limit, length in zip(ground.shape, shape, strict=False)
    )
    return ground[np.ix_(rows, columns)]
