"""Writing masks, probabilities and instance maps as PNG. Each file appears whole or not at all."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vcod.arrays import Mask, Probability
from vcod.files import replacing
from vcod.masks.instances import Instances


def _davis_palette() -> NDArray[np.uint8]:
    """An index's bits are dealt in turn to red, green and blue, from each one's top bit."""
    indices = np.arange(256)
    palette = np.zeros((256, 3), np.uint8)
    for bit in range(8):
        palette[:, bit % 3] |= ((indices >> bit & 1) << (7 - bit // 3)).astype(np.uint8)
    return palette


DAVIS_PALETTE = _davis_palette()
"""(256, 3), RGB."""


def write_probability(path: Path, probability: Probability) -> None:
    """8-bit grey, with the values as they are."""
    with replacing(path) as partial:
        partial.write_bytes(cv2.imencode(".png", probability)[1].tobytes())


def write_mask(path: Path, mask: Mask) -> None:
    """8-bit grey: 0 and 255."""
    write_probability(path, mask.astype(np.uint8) * np.uint8(255))


def write_instances(path: Path, instances: Instances) -> None:
    """Indexed, in the DAVIS palette: a pixel's index is its object's id."""
    image = Image.fromarray(instances)
    image.putpalette(DAVIS_PALETTE.tobytes())
    with replacing(path) as partial:
        image.save(partial, "PNG", compress_level=3)
