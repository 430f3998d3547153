"""The ways in which a frame's labels are stored."""

from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import cv2
import numpy as np

from vcod import masks
from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks import Encoding, Instances


@dataclass(frozen=True, slots=True)
class MaskFile:
    path: Path
    encoding: Encoding = Encoding.ANY

    def read_mask(self) -> Mask:
        return masks.read_mask(self.path, self.encoding)

    def read_instances(self) -> Instances:
        return masks.read_instances(self.path, self.encoding)


@dataclass(frozen=True, slots=True)
class MaskAndInstances:
    """A mask, and a second file that divides it among objects. Where the two disagree, the mask is right."""

    mask: MaskFile
    instances: MaskFile

    @property
    def path(self) -> Path:
        return self.mask.path

    def read_mask(self) -> Mask:
        return self.mask.read_mask()

    def read_instances(self) -> Instances:
        mask, instances = self.read_mask(), self.instances.read_instances()
        if mask.shape != instances.shape:
            raise VcodError(f"{self.instances.path}: its size differs from that of {self.path}")
        owned = masks.foreground(instances)
        if np.array_equal(mask, owned):
            return instances
        if not owned.any():
            instances = np.where(mask, np.uint8(1), instances)
        elif (mask & ~owned).any():
            _, nearest = cv2.distanceTransformWithLabels(
                (~owned).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
            )
            instances = np.where(mask, instances[owned][nearest.astype(np.intp) - 1], instances)
        return np.where(mask | (instances == masks.VOID), instances, np.uint8(0))


class Shape(Protocol):
    """Part or all of one object, as an exchange format encodes it."""

    def draw(self, height: int, width: int) -> Mask: ...


@dataclass(frozen=True, slots=True)
class Shapes:
    """Objects listed in an annotation file. Where they overlap, the later one is on top."""

    path: Path
    size: tuple[int, int]
    """(height, width)"""
    shapes: tuple[tuple[int, Shape], ...]
    """Object ids and their shapes."""

    def read_mask(self) -> Mask:
        return masks.foreground(self.read_instances())

    def read_instances(self) -> Instances:
        try:
            instances = np.zeros(self.size, np.uint8)
            for object_id, shape in self.shapes:
                mask = shape.draw(*self.size)
                if box := masks.bounding_box(mask):
                    instances[box.window][mask[box.window]] = object_id
        except VcodError as error:
            raise VcodError(f"{self.path}: {error}") from error
        return instances
