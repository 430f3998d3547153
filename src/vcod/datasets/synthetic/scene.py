"""Puts texture, silhouette and motion together as a clip."""

from collections.abc import Iterator

import cv2
import numpy as np

from vcod.arrays import Floats, Mask
from vcod.datasets.synthetic.motion import Pose, handheld, walk
from vcod.datasets.synthetic.silhouette import lizard
from vcod.datasets.synthetic.texture import gravel, sunlight
from vcod.media.frame import Frame

_STRIDES_PER_CLIP = 5


def hidden_lizard(
    seed: int = 0, *, width: int = 960, height: int = 540, seconds: float = 4, fps: int = 24
) -> Iterator[tuple[Frame, Mask]]:
    """Yield each frame, with its exact mask, of a lizard that crosses gravel which it resembles."""
    rng = np.random.default_rng(seed)
    margin = round(0.08 * width)
    length = round(0.34 * width)
    ground = gravel(rng, (height + margin, width + margin), stone_pixels=width / 80, leaves=30)
    skin = gravel(rng, (length, length), stone_pixels=width / 170)
    skin += 0.3 * (skin.mean(axis=(0, 1)) - skin)  # Scales lie flatter than stones.
    walk_phase, camera_phase = rng.uniform(0, 2 * np.pi, 2)

    def placed(picture: Floats, pose: Pose) -> Floats:
        matrix = pose.matrix(picture.shape, (height, width))
        return np.asarray(cv2.warpAffine(picture, matrix, (width, height)), np.float32)

    count = round(seconds * fps)
    for number in range(count):
        camera = handheld(number / fps, camera_phase)
        animal = walk(number / count, walk_phase).seen_from(camera)
        body = lizard(length, _STRIDES_PER_CLIP * number / count).astype(np.float32)
        shadow, light = _shading(body)
        cover = placed(body, animal)
        backdrop = placed(ground, Pose(0, 0).seen_from(camera))
        backdrop = cv2.multiply(backdrop, cv2.merge([1 - placed(shadow, animal)] * 3)).astype(
            np.float32, copy=False
        )
        picture = cv2.blendLinear(placed(skin * light[..., None], animal), backdrop, cover, 1 - cover)
        pixels = np.asarray(cv2.convertScaleAbs(picture), np.uint8)
        yield Frame(pixels, f"{number:05d}", number, number / fps), cover >= 0.5


def _shading(body: Floats) -> tuple[Floats, Floats]:
    """How much a body darkens the ground beside it, and the light on its rounded back."""
    blur_pixels = len(body) / 100
    depth = cv2.distanceTransform(body.astype(np.uint8), cv2.DIST_L2, 5)
    relief = cv2.GaussianBlur(np.sqrt(depth * blur_pixels), (0, 0), blur_pixels / 2)
    shadow = cv2.GaussianBlur(np.roll(body, round(blur_pixels), axis=(0, 1)), (0, 0), blur_pixels)
    return np.asarray(0.4 * shadow, np.float32), sunlight(np.asarray(relief, np.float32))
