"""Instance maps: one array that says which object each pixel belongs to."""

from collections.abc import Iterator
from typing import TypeAlias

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
    return np.unique(instances[foreground(instances)]).tolist()


def objects(instances: Instances) -> Iterator[tuple[int, Mask]]:
    """Each object's id and mask, by rising id."""
    return ((object_id, instances == object_id) for object_id in object_ids(instances))


def object_boxes(instances: Instances) -> dict[int, Box]:
    return {object_id: box for object_id, mask in objects(instances) if (box := bounding_box(mask))}
