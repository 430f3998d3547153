"""Run-length encodings: COCO's compressed string, and plain runs along rows."""

from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from pycocotools import mask as coco

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks.boxes import Box
from vcod.masks.limits import check_size


class Rle(TypedDict):
    """COCO's RLE, ready for JSON."""

    size: list[int]
    """[height, width]"""
    counts: str


def encode_rle(mask: Mask) -> Rle:
    encoded = coco.encode(np.asfortranarray(mask, dtype=np.uint8))
    return {"size": list(mask.shape), "counts": encoded["counts"].decode("ascii")}


def decode_rle(rle: Rle) -> Mask:
    # pycocotools leaves pixels uninitialised when the runs fall short, so they are unpacked here.
    height, width = rle["size"]
    return np.ascontiguousarray(from_runs(_unpack(rle["counts"]), width, height).T)


def check_rle(rle: Rle) -> Rle:
    """For one from outside. The functions below take it on trust that the runs fill the size."""
    _check_runs(_unpack(rle["counts"]), *rle["size"])
    return rle


def rle_area(rle: Rle) -> int:
    return int(coco.area(rle))


def rle_box(rle: Rle) -> Box | None:
    box = Box(*map(int, coco.toBbox(rle)))
    return box if box.area else None


def rle_iou(first: Rle, second: Rle) -> float:
    """Two empty masks agree, so theirs is 1."""
    union = rle_area(merge_rles(first, second, intersect=False))
    return rle_area(merge_rles(first, second, intersect=True)) / union if union else 1.0


def merge_rles(first: Rle, second: Rle, *, intersect: bool) -> Rle:
    """The AND or the OR of two masks of one size, without decoding them."""
    merged = coco.merge([first, second], intersect)
    return {"size": first["size"], "counts": merged["counts"].decode("ascii")}


def empty_rle(height: int, width: int) -> Rle:
    packed = coco.frPyObjects({"size": [height, width], "counts": [height * width]}, height, width)
    return {"size": [height, width], "counts": packed["counts"].decode("ascii")}


def to_runs(mask: Mask) -> list[int]:
    """Lengths of the alternating runs along rows, background first, so the first may be 0."""
    flat = mask.ravel()
    changes = np.flatnonzero(np.diff(flat, prepend=False))
    return np.diff(changes, prepend=0, append=flat.size).tolist()


def from_runs(runs: Sequence[int], height: int, width: int) -> Mask:
    _check_runs(runs, height, width)
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(height, width)


def _check_runs(runs: Sequence[int], height: int, width: int) -> None:
    check_size(height, width)
    if sum(runs) != height * width or min(runs, default=0) < 0:
        raise VcodError(f"the runs of a mask cover {sum(runs)} pixels, not its {height * width}")


def _unpack(counts: str) -> list[int]:
    """A character holds five bits and a "more" flag. Later runs are relative to the one two back."""
    runs: list[int] = []
    value = shift = 0
    for character in counts:
        bits = ord(character) - 48
        if not 0 <= bits < 64 or shift > 30:
            raise VcodError(f"{counts[:20]!r} is not the start of a COCO RLE string")
        value |= (bits & 0x1F) << shift
        shift += 5
        if not bits & 0x20:
            if bits & 0x10:
                value -= 1 << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs
