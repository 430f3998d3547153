"""Seeded training examples: a scene, the frame before it, and what the network should answer."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels, Probability
from vcod.models.architecture import Architecture
from vcod.models.cues import pair_cues, resize, still_cues, thumbnail
from vcod.models.motion import estimate_motion
from vcod.training.animation import previous_frame
from vcod.training.footage import as_footage
from vcod.training.imaging import Size
from vcod.training.pictures import Entry, Pool
from vcod.training.recipe import Recipe
from vcod.training.scenes import SCENES

T = TypeVar("T")

# Few shapes, since a batch has only one.
_ASPECTS = {16 / 9: 0.35, 4 / 3: 0.45, 1: 0.12, 3 / 4: 0.08}


@dataclass(frozen=True, eq=False)
class Example:
    current: Pixels
    previous: Pixels | None
    """For the encoder. Without it the current frame stands in, though the cues may still show motion."""
    cues: NDArray[np.uint8]
    target: Probability
    needs_motion: bool = False


class ExampleMaker:
    def __init__(self, pool: Pool, architecture: Architecture, recipe: Recipe) -> None:
        self._pool, self._recipe = pool, recipe
        self._architecture = architecture
        training_size = architecture.model_copy(update={"side": recipe.side}).input_size
        self._sizes = {training_size(1000, round(1000 * aspect)): share for aspect, share in _ASPECTS.items()}

    def augmented(self, index: int) -> Example:
        # Two streams, so that a change in how pairs move leaves the cached current frames valid.
        rng, motion_rng = np.random.default_rng([self._recipe.seed, index]).spawn(2)
        kind = _choose(rng, self._recipe.scenes)
        size: Size = _choose(rng, self._sizes)
        scene = SCENES[kind](rng, self._pool, size)
        frames = [previous_frame(motion_rng, scene), scene.image]
        (previous, current), alpha = as_footage(
            rng, frames, scene.alpha, harm=0.45 if kind == "natural" else 1
        )
        before, now = thumbnail(previous), thumbnail(current)
        encodes_previous = (
            (kind == "natural" and scene.previous is not None)
            or (motion_rng.random() < self._recipe.two_frame_share)
            or (scene.needs_motion and not self._architecture.detail_stem)
        )
        return Example(
            current,
            previous if encodes_previous else None,
            pair_cues(before, now, estimate_motion(before, now)),
            self._target(alpha, current),
            scene.needs_motion,
        )

    def plain(self, entry: Entry) -> Example:
        """A picture as it was taken, without motion."""
        picture = entry.read(np.random.default_rng(0))
        current = resize(picture.image, self._architecture.input_size(*picture.alpha.shape))
        now = thumbnail(current)
        return Example(current, None, still_cues(now), self._target(picture.alpha, current))

    def _target(self, alpha: Floats, current: Pixels) -> Probability:
        """At the size of the network's prediction."""
        rows, columns = current.shape[:2]
        cell = 14 / 4 if self._architecture.encoder == "dinov2" else 4
        size = round(rows / cell), round(columns / cell)
        return np.rint(255 * resize(alpha, size).clip(0, 1)).astype(np.uint8)


def _choose(rng: Generator, shares: dict[T, float]) -> T:
    weights = np.array(list(shares.values()))
    return list(shares)[rng.choice(len(weights), p=weights / weights.sum())]
