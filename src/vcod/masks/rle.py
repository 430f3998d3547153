"""Run-length encodings: COCO's compressed string, and plain runs along rows."""

from collections.abc import Sequence
from typing import TypedDict

import cv2
import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks.boxes import Box, bounding_box
from vcod.media.limits import check_stated_size


class Rle(TypedDict):
    """COCO's RLE, ready for JSON."""

    size: list[int]
    """[height, width]"""
    counts: str


def encode_rle(mask: Mask) -> Rle:
    """What pycocotools gives, but only the mask's box is turned into columns."""
    height, width = mask.shape
    mask = mask.astype(np.bool_, copy=False)
    box = bounding_box(mask)
    if box is None:
        return empty_rle(height, width)
    turned = cv2.transpose(np.pad(mask[box.window], ((1, 1), (0, 0))).view(np.uint8))
    columns, rows = np.divmod(np.flatnonzero(turned[:, 1:] != turned[:, :-1]), turned.shape[1] - 1)
    edges = (columns + int(box.x)) * height + rows + int(box.y)
    # A run that ends at the foot of a column goes on if one starts at the head of the next.
    joins = np.flatnonzero(edges[1:] == edges[:-1])
    edges = np.delete(edges, np.concatenate([joins, joins + 1]))
    return _pack(np.diff(edges[edges < mask.size], prepend=0, append=mask.size).tolist(), height, width)


def decode_rle(rle: Rle) -> Mask:
    # pycocotools leaves pixels uninitialised when the runs fall short, so they are unpacked here.
    return from_column_runs(_unpack(rle["counts"]), *rle["size"])


def check_rle(rle: Rle) -> Rle:
    """For one from outside. The functions below take it on trust that the runs fill the size."""
    runs = _unpack(rle["counts"])
    _check_runs(runs, *rle["size"])
    if 0 in runs[1:]:  # pycocotools leaves room for no more runs than pixels.
        raise VcodError("only the first run of a mask may be empty")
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
    return _pack([height * width], height, width)


def to_runs(mask: Mask) -> list[int]:
    """Lengths of the alternating runs along rows, background first, so the first may be 0."""
    flat = mask.ravel()
    changes = np.flatnonzero(np.diff(flat, prepend=False))
    return np.diff(changes, prepend=0, append=flat.size).tolist()


def from_runs(runs: Sequence[int], height: int, width: int) -> Mask:
    _check_runs(runs, height, width)
    return _alternate(runs).reshape(height, width).view(np.bool_)


def from_column_runs(runs: Sequence[int], height: int, width: int) -> Mask:
    """As `from_runs`, for runs down the columns. Blank columns at either side cost nothing."""
    _check_runs(runs, height, width)
    mask = np.zeros((height, width), np.uint8)
    inner = [*runs, 0] if len(runs) % 2 == 0 else list(runs)
    left, inner[0] = divmod(inner[0], height)
    right, inner[-1] = divmod(inner[-1], height)
    if columns := width - left - right:
        mask[:, left : width - right] = cv2.transpose(_alternate(inner).reshape(columns, height))
    return mask.view(np.bool_)


def _alternate(runs: Sequence[int]) -> NDArray[np.uint8]:
    return np.repeat((np.arange(len(runs)) % 2).astype(np.uint8), runs)


def _pack(runs: list[int], height: int, width: int) -> Rle:
    packed = coco.frPyObjects({"size": [height, width], "counts": runs}, height, width)
    return {"size": [height, width], "counts": packed["counts"].decode("ascii")}


def _check_runs(runs: Sequence[int], height: int, width: int) -> None:
    check_stated_size(height, width, "a mask")
    if not 0 <= min(runs, default=0) <= max(runs, default=0) <= height * width:
        raise VcodError(f"a run of a mask is negative, or longer than its {height * width} pixels")
    if sum(runs) != height * width:
        raise VcodError(f"the runs of a mask cover {sum(runs)} pixels, not its {height * width}")


def _unpack(counts: str) -> list[int]:
    """A character holds five bits and a "more" flag. Later runs are relative to the one two back."""
    runs: list[int] = []
    value = shift = 0
    for character in counts:
        bits = ord(character) - 48
        if not 0 <= bits < 64 or shift > 25:
            raise VcodError(f"{counts[:20]!r} is not the start of a COCO RLE string")
        value |= (bits & 0x1F) << shift
        shift += 5
        if not bits & 0x20:
            if bits & 0x10:
                value -= 1 << shift
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    if shift:
        raise VcodError(f"a COCO RLE string breaks off after {counts[-20:]!r}")
    return runs
