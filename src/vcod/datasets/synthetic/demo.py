"""The demo's clip, which needs no pictures to start from."""

from collections.abc import Iterator

import numpy as np

from vcod.arrays import Mask
from vcod.datasets.synthetic.motion import handheld, walk
from vcod.datasets.synthetic.scene import Body, Scene
from vcod.datasets.synthetic.silhouette import lizard
from vcod.datasets.synthetic.texture import gravel
from vcod.media.frame import Frame

_STRIDES_PER_CLIP = 5


def hidden_lizard(
    seed: int = 0, *, width: int = 960, height: int = 540, seconds: float = 4, fps: int = 24
) -> Iterator[tuple[Frame, Mask]]:
    """Yield each frame, with its exact mask, of a lizard that crosses gravel which it resembles."""
    rng = np.random.default_rng(seed)
    margin, length = round(0.08 * width), round(0.33 * width)
    ground = gravel(rng, (height + margin, width + margin), stone_pixels=width / 80, leaves=30)
    skin = gravel(rng, (length, length), stone_pixels=width / 130)
    walk_phase, camera_phase = rng.uniform(0, 2 * np.pi, 2)
    animal = Body(
        skin,
        outline=lambda time: lizard(length, _STRIDES_PER_CLIP * time / seconds),
        pose=lambda time: walk(time / seconds, walk_phase),
        object_id=1,
    )
    scene = Scene((height, width), ground, lambda time: handheld(time, camera_phase), [animal])
    return ((frame, instances > 0) for frame, instances in scene.film(seconds, fps))
