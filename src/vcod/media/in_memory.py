"""Pictures that a program holds: arrays, torch tensors and PIL images."""

from typing import Any

import numpy as np
from PIL import Image

from vcod.arrays import Pixels
from vcod.errors import VcodError
from vcod.media.images import shown_pixels
from vcod.media.limits import check_size

_ACCEPTED = (
    "a frame is a uint8 RGB array (height, width, 3), a tensor (3, height, width) "
    "that is uint8 or from 0 to 1, or a PIL image"
)


def is_one_picture(value: Any) -> bool:
    return isinstance(value, Image.Image) or getattr(value, "ndim", 4) < 4


def as_pixels(picture: Any) -> Pixels:
    """A copy, since a camera may fill the same buffer again."""
    if isinstance(picture, Image.Image):
        pixels = shown_pixels(picture)
    elif hasattr(picture, "detach") and picture.ndim == 3 and len(picture) == 3:
        pixels = _from_tensor(picture.detach().permute(1, 2, 0))
    else:
        pixels = picture
    if not (
        isinstance(pixels, np.ndarray)
        and pixels.dtype == np.uint8
        and pixels.shape[2:] == (3,)
        and pixels.size
    ):
        found = (
            f"{picture.dtype} shaped {tuple(picture.shape)}"
            if hasattr(picture, "dtype")
            else type(picture).__name__
        )
        raise VcodError(f"{_ACCEPTED}, not {found}")
    check_size(pixels.shape[0], pixels.shape[1], "a frame")
    return np.array(pixels, order="C")


def _from_tensor(tensor: Any) -> Pixels:
    if tensor.is_floating_point():
        tensor = (255 * tensor.float()).round()
        if not 0 <= tensor.min() <= tensor.max() <= 255:
            raise VcodError(
                f"{_ACCEPTED}, not floats from {tensor.min() / 255:.3g} to {tensor.max() / 255:.3g}"
            )
        tensor = tensor.byte()
    return tensor.cpu().numpy()
