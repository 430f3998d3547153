"""From a probability map to separate objects."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Mask, Probability
from vcod.masks.boxes import Box, bounding_box

# A fifth of the smallest object that the detector is trained on.
_SMALLEST_SHARE = 0.0002
# A stem in front of an animal cuts its mask in two. Pieces this close, as a share of the long side, are one.
_BRIDGED_SHARE = 0.015


@dataclass(frozen=True, eq=False)
class Blob:
    """One object on one frame."""

    box: Box
    patch: Mask
    """The mask inside the box, which keeps the work in step with the object and not the frame."""
    confidence: float
    """The mean probability over the mask."""

    @classmethod
    def from_mask(cls, mask: Mask, confidence: float) -> "Blob":
        box = bounding_box(mask)
        if box is None:
            raise ValueError("an empty mask is not an object")
        return cls(box, mask[box.window].copy(), confidence)

    @property
    def area_pixels(self) -> int:
        return int(np.count_nonzero(self.patch))

    def mask(self, shape: tuple[int, int]) -> Mask:
        """The whole frame's mask, column-major because run-length codes are."""
        mask = np.zeros(shape, bool, order="F")
        mask[self.box.window] = self.patch
        return mask


def find_blobs(probability: Probability, threshold: float) -> list[Blob]:
    """The regions whose probability reaches `threshold`, largest first, without specks."""
    above = _reaches(probability, threshold)
    extent = bounding_box(above)
    if extent is None:
        return []
    above, values = above[extent.window], probability[extent.window]
    reach = round(_BRIDGED_SHARE * max(probability.shape)) | 1
    bridged = cv2.dilate(above.view(np.uint8), np.ones((reach, reach), np.uint8))
    _, labels, stats, _ = cv2.connectedComponentsWithStats(bridged)

    blobs = []
    for label, row in enumerate(stats[1:].tolist(), 1):
        around = Box(*row[:4])
        mask = (labels[around.window] == label) & above[around.window]
        if np.count_nonzero(mask) >= _SMALLEST_SHARE * probability.size:
            blob = _blob(mask, values[around.window])
            box = blob.box._replace(x=extent.x + around.x + blob.box.x, y=extent.y + around.y + blob.box.y)
            blobs.append(Blob(box, blob.patch, blob.confidence))
    return sorted(blobs, key=lambda blob: -blob.area_pixels)


def owned_blobs(probability: Probability, owners: NDArray[np.int32], threshold: float) -> dict[int, Blob]:
    """Each owner's pixels that reach `threshold`, as one object however they are scattered."""
    above = _reaches(probability, threshold)
    return {int(key): _blob(above & (owners == key), probability) for key in np.unique(owners[above])}


def _reaches(probability: Probability, threshold: float) -> Mask:
    return probability >= int(np.ceil(threshold * 255))


def _blob(mask: Mask, probability: Probability) -> Blob:
    return Blob.from_mask(mask, round(float(probability[mask].mean()) / 255, 4))
