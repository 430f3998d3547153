"""Gives objects ids that hold from frame to frame."""

import numpy as np

from vcod.detection.clock import has_left
from vcod.detection.postprocess.blobs import Blob
from vcod.masks.boxes import Box


class Linker:
    """Matches one clip's blobs, frame after frame, to the objects seen lately. No id is used twice."""

    def __init__(self) -> None:
        self._last_id = 0
        self._last_seen: dict[int, tuple[Box, float]] = {}
        self._ids_by_key: dict[int, int] = {}

    def link(
        self, blobs: list[Blob], now_seconds: float, starts_scene: bool, keys: list[int] | None = None
    ) -> dict[int, Blob]:
        """The blobs by id. `keys` come from a tracker, one for each blob, and a key keeps its id."""
        if starts_scene:
            self._last_seen.clear()
            self._ids_by_key.clear()
        followed = {
            index: self._ids_by_key[key] for index, key in enumerate(keys or ()) if key in self._ids_by_key
        }
        matches = self._match(blobs, followed)
        objects = {matches.get(index) or self._new_id(): blob for index, blob in enumerate(blobs)}
        if keys:  # An id that passes to a new key leaves the old one, or both could come to claim it.
            unused = {
                key: object_id for key, object_id in self._ids_by_key.items() if object_id not in objects
            }
            self._ids_by_key = unused | dict(zip(keys, objects, strict=True))
        self._last_seen |= {object_id: (blob.box, now_seconds) for object_id, blob in objects.items()}
        self._last_seen = {
            object_id: (box, seconds)
            for object_id, (box, seconds) in self._last_seen.items()
            if not has_left(seconds, now_seconds)
        }
        return objects

    def _new_id(self) -> int:
        self._last_id += 1
        return self._last_id

    def _match(self, blobs: list[Blob], settled: dict[int, int]) -> dict[int, int]:
        """Ids by blob index: those that are `settled`, then the likeliest pairs."""
        known_ids = list(self._last_seen)
        affinity = _affinity([blob.box for blob in blobs], [box for box, _ in self._last_seen.values()])
        matches = dict(settled)
        affinity[list(settled)] = affinity[:, np.isin(known_ids, list(settled.values()))] = 0
        while affinity.any():
            index, known = np.unravel_index(affinity.argmax(), affinity.shape)
            matches[int(index)] = known_ids[known]
            affinity[index] = affinity[:, known] = 0
        return matches


def _affinity(first: list[Box], second: list[Box]) -> np.ndarray:
    """The IoU of every pair, after each box has grown on all sides by its longer side.

    At six frames a second a small animal can clear its own length, and then plain boxes do not meet.
    """

    def grown(boxes: list[Box]) -> tuple[np.ndarray, np.ndarray]:
        corner, size = np.hsplit(np.array(boxes, float).reshape(-1, 4), 2)
        margin = size.max(axis=1, keepdims=True)
        return corner - margin, corner + size + margin

    (start, end), (other_start, other_end) = grown(first), grown(second)
    overlap = np.minimum(end[:, None], other_end) - np.maximum(start[:, None], other_start)
    shared = overlap.clip(min=0).prod(axis=2)
    return shared / ((end - start).prod(axis=1)[:, None] + (other_end - other_start).prod(axis=1) - shared)
