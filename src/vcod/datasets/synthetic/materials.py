"""Real ground and real silhouettes, cut from a data set's labelled pictures."""

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Mask, Pixels
from vcod.datasets.model import Dataset
from vcod.errors import VcodError
from vcod.masks import bounding_box
from vcod.media.images import read_image

_ATTEMPTS = 200
_LEAST_GROUND_SHARE = 0.4
_CLEARANCE_PIXELS = 8


class Materials:
    def __init__(self, dataset: Dataset) -> None:
        """Test clips are left out, so that generated clips can be trained on."""
        self._root = dataset.root
        self._samples = [
            sample
            for clip, sample in dataset.samples()
            if sample.image and sample.labelled and clip.split != "test"
        ]
        if not self._samples:
            raise VcodError(f"{dataset.root} has no images with masks outside its test split")

    def ground(self, rng: Generator, size: tuple[int, int]) -> Floats:
        """The widest part of a picture that is clear of its object, scaled to cover `size`."""

        def covered_share(part: Pixels) -> float:
            return min(part.shape[0] / size[0], part.shape[1] / size[1])

        for _ in range(_ATTEMPTS):
            image, mask = self._draw(rng)
            ground = max(beside_object(image, mask), key=covered_share)
            if covered_share(ground) >= covered_share(image) * _LEAST_GROUND_SHARE:
                scale = 1.1 / covered_share(ground)  # With room for the camera to move.
                return cv2.resize(ground, None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC).astype(
                    np.float32
                )
        raise VcodError(f"{self._root}: its objects leave too little background to cut ground from")

    def animal(self, rng: Generator, area_pixels: float) -> tuple[Floats, Mask]:
        """The skin and outline of an object that no edge cuts, with room around it to bend."""
        for _ in range(_ATTEMPTS):
            image, mask = self._draw(rng)
            if (box := bounding_box(mask)) and mask[1:-1, 1:-1].sum() == mask.sum():
                scale = (area_pixels / mask.sum()) ** 0.5
                size = max(2, round(box.width * scale)), max(2, round(box.height * scale))
                room = [(2 + max(size) // 6,) * 2] * 2
                skin, cover = (
                    cv2.resize(part[box.window].astype(np.float32), size, interpolation=cv2.INTER_AREA)
                    for part in (image, mask)
                )
                return np.pad(skin, [*room, (0, 0)], "edge"), np.pad(cover >= 0.5, room)
        raise VcodError(f"{self._root}: no object lies wholly inside its picture")

    def _draw(self, rng: Generator) -> tuple[Pixels, Mask]:
        sample = self._samples[rng.integers(len(self._samples))]
        assert sample.image
        mask = sample.read_mask()
        return cv2.resize(read_image(sample.image), mask.shape[::-1]), mask


def beside_object(image: Pixels, mask: Mask) -> list[Pixels]:
    """The parts of a picture above, below, left and right of its object. Some may be empty."""
    if (box := bounding_box(mask)) is None:
        return [image]
    rows, columns = box.window
    return [
        image[: max(0, rows.start - _CLEARANCE_PIXELS)],
        image[rows.stop + _CLEARANCE_PIXELS :],
        image[:, : max(0, columns.start - _CLEARANCE_PIXELS)],
        image[:, columns.stop + _CLEARANCE_PIXELS :],
    ]
