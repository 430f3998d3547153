"""Seeded training examples: a scene, the frame before it, and what the network should answer."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vcod.arrays import Floats, Pixels, Probability
from vcod.media.resizing import resize
from vcod.models.architecture import Architecture
from vcod.motion.cues import pair_cues, still_cues, thumbnail
from vcod.motion.flow import estimate_motion
from vcod.training.augment.animation import previous_frame
from vcod.training.augment.footage import as_footage
from vcod.training.augment.imaging import choose, log_uniform
from vcod.training.augment.scenes import SCENES, Composite, Stage, invisible
from vcod.training.data.pictures import Entry, Pool
from vcod.training.recipe import Recipe

# Few shapes, since a batch has only one.
_ASPECTS = {16 / 9: 0.4, 4 / 3: 0.5, 3 / 4: 0.1}
_CLOSE_SCALE, _LARGE_SCALE = 5 / 7, 10 / 7
_ONE_DATASET_SHARE = 0.65


@dataclass(frozen=True, eq=False)
class Example:
    current: Pixels
    previous: Pixels | None
    """For the encoder. Without it the current frame stands in, though the cues may still show motion."""
    cues: NDArray[np.uint8]
    target: Probability
    needs_motion: bool = False


Maker: TypeAlias = Callable[[], list[Example]]
"""Makes the same examples whenever, and in whichever process, it is called."""


def make_example(
    architecture: Architecture, current: Pixels, previous: Pixels | None, alpha: Floats
) -> Example:
    now = thumbnail(current, architecture.cue_patch_size)
    if previous is None or not architecture.detail_stem:
        cues = still_cues(now)
    else:
        cues = pair_cues(
            before := thumbnail(previous, architecture.cue_patch_size), now, estimate_motion(before, now)
        )
    # With a stem the network predicts at the size of half its cues. The paper's loss is at full size.
    size = now[::2, ::2].shape[:2] if architecture.detail_stem else current.shape[:2]
    return Example(current, previous, cues, np.rint(255 * resize(alpha, size).clip(0, 1)).astype(np.uint8))


def as_filmed(architecture: Architecture, entry: Entry) -> list[Example]:
    """A picture as detection would see it in a video."""
    picture = entry.read_as_filmed()
    size = architecture.input_size(*picture.alpha.shape)
    previous = None if picture.previous is None else resize(picture.previous, size)
    return [make_example(architecture, resize(picture.image, size), previous, picture.alpha)]


class SceneExamples:
    def __init__(self, pool: Pool, architecture: Architecture, recipe: Recipe) -> None:
        self._pool, self._architecture, self._recipe = pool, architecture, recipe

    def makers(self, count: int) -> list[Maker]:
        return [partial(self.make, index) for index in range(count)]

    def make(self, index: int) -> list[Example]:
        """One example. An empty one may have a twin with the same pixels, in which something has moved."""
        recipe = self._recipe
        rng, motion_rng, footage_rng = np.random.default_rng([recipe.seed, index]).spawn(3)
        kind, (stage, enlargement) = choose(rng, recipe.scenes), self._stage(rng)
        pool = self._pool.one_dataset(rng) if rng.random() < _ONE_DATASET_SHARE else self._pool
        scenes = [SCENES[kind](rng, self._pool if kind == "painted" else pool, stage)]
        # A twin costs no encoding, and teaches that motion alone can make an object.
        if kind == "empty" and (twin := invisible(rng, pool, stage, scenes[0])):
            scenes.append(twin)

        def film(scene: Composite) -> Example:
            frames, harm = [previous_frame(motion_rng, scene), scene.image], 0.45 if kind == "natural" else 1
            (previous, current), alpha = as_footage(
                deepcopy(footage_rng), frames, scene.alpha, harm, enlargement
            )
            is_real_pair = kind == "natural" and scene.previous is not None
            encodes_previous = is_real_pair or motion_rng.random() < recipe.two_frame_share
            return replace(
                make_example(self._architecture, current, previous, alpha),
                previous=previous if encodes_previous else None,
                needs_motion=scene.needs_motion,
            )

        return list(map(film, scenes))

    def _stage(self, rng: Generator) -> tuple[Stage, float]:
        """And how many times its footage is enlarged."""

        def size(scale: float, aspect: float) -> tuple[int, int]:
            sized = self._architecture.model_copy(update={"side": scale * self._recipe.side})
            return sized.input_size(1000, round(1000 * aspect))

        draw = rng.random()
        if draw < self._recipe.close_share:
            return Stage(size(_CLOSE_SCALE, 1), (0.02, 0.15)), log_uniform(rng, 1.3, 6)
        if draw > 1 - self._recipe.large_share:
            return Stage(size(_LARGE_SCALE, 4 / 3)), 1
        return Stage(size(1, choose(rng, _ASPECTS))), 1
