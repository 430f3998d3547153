"""The encodings of one object that exchange formats use. Each is decoded only when it is drawn."""

from dataclasses import dataclass

import numpy as np
from pycocotools import mask as coco

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks import Box, decode_rle
from vcod.masks.polygons import check_outline, fill_rings
from vcod.masks.rle import from_column_runs, from_runs


@dataclass(frozen=True, slots=True)
class CocoRle:
    counts: str | tuple[int, ...]
    """Compressed, or plain runs down the columns."""

    def draw(self, height: int, width: int) -> Mask:
        if isinstance(self.counts, str):
            return decode_rle({"size": [height, width], "counts": self.counts})
        return from_column_runs(self.counts, height, width)


@dataclass(frozen=True, slots=True)
class CocoPolygons:
    """Filled by pycocotools, so that slanted edges get the pixels that other COCO tools give them."""

    rings: tuple[tuple[float, ...], ...]

    def draw(self, height: int, width: int) -> Mask:
        reach = 2 * max(height, width)  # pycocotools spends memory on the whole perimeter, seen or not.
        rings = [np.clip(ring, -reach, reach) for ring in self.rings if len(ring) >= 6]
        if not rings:
            return np.zeros((height, width), np.bool_)
        steps = ((ring - np.roll(ring, 2)).reshape(-1, 2) for ring in rings)
        check_outline(sum(np.abs(step).max(axis=1).sum() for step in steps))
        merged = coco.merge(coco.frPyObjects([ring.tolist() for ring in rings], height, width))
        return CocoRle(merged["counts"].decode("ascii")).draw(height, width)


@dataclass(frozen=True, slots=True)
class Polygon:
    coordinates: tuple[float, ...]
    """x, y, x, y... in pixels."""

    def draw(self, height: int, width: int) -> Mask:
        return fill_rings([np.reshape(self.coordinates, (-1, 2))], height, width)


@dataclass(frozen=True, slots=True)
class BoxedRuns:
    """Runs along the rows of a box of whole pixels."""

    box: Box
    runs: tuple[int, ...]

    def draw(self, height: int, width: int) -> Mask:
        if self.box.intersection(Box(0, 0, width, height)) != self.box:
            raise VcodError(f"a mask at {tuple(self.box)} leaves the {width}×{height} frame")
        mask = np.zeros((height, width), np.bool_)
        mask[self.box.window] = from_runs(self.runs, int(self.box.height), int(self.box.width))
        return mask
