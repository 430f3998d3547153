"""Polygons whose vertices lie on pixel corners, so that filling an outline gives back the same pixels."""

from itertools import pairwise
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks.boxes import bounding_box

Ring: TypeAlias = NDArray[np.float64]
"""(vertices, 2) as x, y. The last vertex joins the first."""

MAX_OUTLINE_PIXELS = 2_000_000
"""Filling takes memory for each pixel of an outline, and a short list of far vertices can ask for any."""
_BRIDGE_CANDIDATES = 200


def check_outline(length_pixels: float) -> None:
    if length_pixels > MAX_OUTLINE_PIXELS:
        raise VcodError(
            f"an outline of {length_pixels:,.0f} pixels is beyond the limit of {MAX_OUTLINE_PIXELS:,}"
        )


def trace_rings(mask: Mask) -> list[Ring]:
    """The outline of every part and of every hole."""
    box = bounding_box(mask)
    if box is None:
        return []
    # OpenCV traces pixel centres. At twice the size, each such centre is nearest to one corner.
    doubled = mask[box.window].astype(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    contours, _ = cv2.findContours(doubled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    rings = ((contour[:, 0] + 1) // 2 + np.array([box.x, box.y], np.float64) for contour in contours)
    return [ring[(ring != np.roll(ring, 1, axis=0)).any(axis=1)] for ring in rings]


def join_rings(rings: list[Ring]) -> Ring:
    """One ring for formats without parts or holes. Bridges go there and back, so they have no area."""
    bridges = [_nearest_vertices(ring, following) for ring, following in pairwise(rings)]
    entries = [0, *(arrival for _, arrival in bridges)]
    exits = [*(departure for departure, _ in bridges), entries[-1]]
    outward, homeward = [], []
    for ring, entry, leave in zip(rings, entries, exits, strict=True):
        lap = ring[np.arange(entry, entry + len(ring) + 1) % len(ring)]
        turn = (leave - entry) % len(ring)
        outward.append(lap[: turn + 1])
        homeward.append(lap[turn:])
    path = np.concatenate(outward + homeward[::-1])
    return path[(path != np.roll(path, 1, axis=0)).any(axis=1)]


def fill_rings(rings: list[Ring], height: int, width: int) -> Mask:
    """The pixels whose centres are inside an odd number of rings."""
    crossed_rows, crossed_columns = [], []
    for ring in rings:
        # Downwards whichever way it was drawn, so that both crossings of a bridge round alike and cancel.
        following = np.roll(ring, -1, axis=0)
        descends = ring[:, 1:] <= following[:, 1:]
        top, bottom = np.where(descends, ring, following), np.where(descends, following, ring)
        first_row, end_row = _next_centre(top[:, 1], height), _next_centre(bottom[:, 1], height)
        lengths = end_row - first_row
        check_outline(lengths.sum())
        edge = np.repeat(np.arange(len(ring)), lengths)
        rows = np.arange(len(edge)) - (np.cumsum(lengths) - lengths - first_row)[edge]
        run, rise = (bottom - top)[edge].T
        x = top[edge, 0] + (rows + 0.5 - top[edge, 1]) * run / rise
        crossed_rows.append(rows)
        crossed_columns.append(_next_centre(x, width))
    mask = np.zeros((height, width), np.bool_)
    if any(map(len, crossed_rows)):
        rows, columns = np.concatenate(crossed_rows), np.concatenate(crossed_columns)
        top_row, left = rows.min(), columns.min()
        flips = np.zeros((np.ptp(rows) + 1, np.ptp(columns) + 1), np.uint8)
        np.bitwise_xor.at(flips, (rows - top_row, columns - left), 1)
        inside = np.bitwise_xor.accumulate(flips[:, :-1], axis=1)
        mask[top_row : top_row + len(inside), left : left + inside.shape[1]] = inside
    return mask


def _next_centre(coordinates: NDArray[np.float64], limit: int) -> NDArray[np.intp]:
    return np.ceil(coordinates - 0.5).clip(0, limit).astype(np.intp)


def _nearest_vertices(first: Ring, second: Ring) -> tuple[int, int]:
    step, other_step = (1 + len(ring) // _BRIDGE_CANDIDATES for ring in (first, second))
    gaps = np.square(first[::step, None] - second[None, ::other_step]).sum(axis=2)
    index, other_index = divmod(int(gaps.argmin()), gaps.shape[1])
    return index * step, other_index * other_step
