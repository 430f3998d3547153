"""Instance maps: one array that says which object each pixel belongs to."""

from collections.abc import Iterator
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Mask
from vcod.masks.boxes import Box, bounding_box

Instances: TypeAlias = NDArray[np.uint8]
"""(height, width): 0 is background, 1 to 254 are objects, and 255 is void."""

VOID = 255
"""Pixels that the labeller could not assign. They belong to no object."""

MAX_ID = VOID - 1


def foreground(instances: Instances) -> Mask:
    """Every object as one mask."""
    return (instances != 0) & (instances != VOID)


def object_ids(instances: Instances) -> list[int]:
    _, labelled = _labelled_part(instances)
    if not labelled.size:
        return []
    counts = cv2.calcHist([labelled], [0], None, [VOID], [0, VOID]).ravel()
    return (np.flatnonzero(counts[1:]) + 1).tolist()


def objects(instances: Instances) -> Iterator[tuple[int, Mask]]:
    """Each object's id and mask, by rising id."""
    return ((object_id, instances == object_id) for object_id in object_ids(instances))


def object_boxes(instances: Instances) -> dict[int, Box]:
    (left, top), labelled = _labelled_part(instances)
    boxes = ((object_id, bounding_box(mask)) for object_id, mask in objects(labelled))
    return {object_id: box._replace(x=box.x + left, y=box.y + top) for object_id, box in boxes if box}


def _labelled_part(instances: Instances) -> tuple[tuple[int, int], Instances]:
    """The (left, top) and the pixels of the box outside which all is background."""
    left, top, width, height = cv2.boundingRect(instances)
    return (left, top), instances[top : top + height, left : left + width]
