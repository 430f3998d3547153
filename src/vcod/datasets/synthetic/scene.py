"""A scene as layers that each move in their own way, and its frames with exact masks."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Mask
from vcod.datasets.synthetic.motion import Pose
from vcod.datasets.synthetic.texture import sunlight
from vcod.masks import Instances
from vcod.media.frame import Frame


@dataclass(frozen=True, eq=False)
class Body:
    """An animal, or something that hides one. The functions take the time in seconds."""

    skin: NDArray[Any]
    """(height, width, 3) RGB from 0 to 255, of the ground's type."""
    outline: Callable[[float], Mask | Floats]
    """At the skin's size: how much of each pixel it covers."""
    pose: Callable[[float], Pose]
    object_id: int = 0
    """0 for scenery."""
    shaded: bool = True
    """Lit as a rounded thing, with a shadow. Without that, only its texture and motion show it."""


@dataclass(frozen=True, eq=False)
class Scene:
    size: tuple[int, int]
    """The frames' height and width."""
    ground: NDArray[Any]
    """RGB from 0 to 255, mirrored beyond its edges."""
    camera: Callable[[float], Pose]
    bodies: Sequence[Body] = ()
    """From the back to the front."""
    ripple: Callable[[float], Floats] | None = None
    """Where each pixel of the ground comes from, as (rows, columns, x and y), for water or foliage."""

    def film(self, seconds: float, fps: float) -> Iterator[tuple[Frame, Instances]]:
        for number in range(round(seconds * fps)):
            picture, instances = self.render(number / fps)
            pixels = np.asarray(cv2.convertScaleAbs(picture), np.uint8)
            yield Frame(pixels, f"{number:05d}", number, number / fps), instances

    def render(self, time: float) -> tuple[NDArray[Any], Instances]:
        """The picture at a time in seconds, of the ground's type, and each pixel's object id."""
        camera, ground = self.camera(time), self.ground
        if self.ripple:
            ground = cv2.remap(
                ground, self.ripple(time), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT
            )
        picture = self._place(ground, Pose(0, 0).seen_from(camera), cv2.BORDER_REFLECT)
        instances = np.zeros(self.size, np.uint8)
        for body in self.bodies:
            pose, outline, skin = (
                body.pose(time).seen_from(camera),
                body.outline(time).astype(np.float32),
                body.skin,
            )
            if body.shaded:
                shadow, light = _shading(outline)
                picture *= 1 - self._place(shadow, pose)[..., None]
                skin = skin * light[..., None]
            cover = self._place(outline, pose)
            picture = cv2.blendLinear(
                self._place(skin, pose, cv2.BORDER_REPLICATE), picture, cover, 1 - cover
            )
            instances[cover >= 0.5] = body.object_id
        return picture, instances

    def _place(self, picture: Floats, pose: Pose, border: int = cv2.BORDER_CONSTANT) -> Floats:
        return cv2.warpAffine(
            picture, pose.matrix(picture.shape, self.size), self.size[::-1], borderMode=border
        )


def _shading(body: Floats) -> tuple[Floats, Floats]:
    """How much a body darkens the ground beside it, and the light on its rounded back."""
    blur_pixels = len(body) / 100
    depth = cv2.distanceTransform(body.astype(np.uint8), cv2.DIST_L2, 5)
    relief = cv2.GaussianBlur(np.sqrt(depth * blur_pixels), (0, 0), blur_pixels / 2)
    shadow = cv2.GaussianBlur(np.roll(body, round(blur_pixels), axis=(0, 1)), (0, 0), blur_pixels)
    return np.asarray(0.4 * shadow, np.float32), sunlight(np.asarray(relief, np.float32))
