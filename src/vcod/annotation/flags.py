"""Where a reviewer should look twice."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from vcod.annotation.spans import stretches
from vcod.masks import Box, Rle
from vcod.masks.rle import merge_rles, rle_area, rle_box
from vcod.project import ClipState, Direction, Label, StoredFrame, Trace

_MOST_GROWTH = 2
_MOST_OVERLAP_SHARE = 0.1
_LEAST_CONFIDENCE = 0.8


class FlagKind(StrEnum):
    SUDDEN_CHANGE = "sudden-change"
    UNLABELLED_OBJECT = "unlabelled-object"
    OVERLAP = "overlap"


@dataclass(frozen=True)
class Flag:
    kind: FlagKind
    frame_id: int
    object_id: int | None
    message: str
    box: Box | None
    """Where to look."""


def review_flags(state: ClipState) -> list[Flag]:
    """In the order of the frames. Approving a frame answers its flags."""
    return Flagger()(state)


class Flagger:
    """`review_flags` for the successive states of one clip, which looks again only where they differ."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, list[Flag]]] = {}

    def __call__(self, state: ClipState) -> list[Flag]:
        @lru_cache(2)
        def shown_on(frame: StoredFrame) -> dict[int, _Shown]:
            return {label.object_id: _Shown(label, rle_box(label.rle)) for label in state.labels_on(frame)}

        def find(previous: StoredFrame | None, frame: StoredFrame) -> Iterator[Flag]:
            if not state.is_approved(frame):
                yield from _sudden_changes(shown_on(previous), shown_on(frame)) if previous else ()
                yield from _overlaps(shown_on(frame).values())
                yield from _unlabelled_objects(state, frame)

        flags: list[Flag] = []
        versions, first_id, objects = state.frame_versions, state.frames[0].id, tuple(state.objects)
        for frames in stretches(state):
            for previous, frame in zip([None, *frames], frames, strict=False):
                basis = (
                    previous and versions[previous.id - first_id],
                    versions[frame.id - first_id],
                    objects,
                )
                known = self._known.get(frame.id)
                if not known or known[0] != basis:
                    known = self._known[frame.id] = basis, list(find(previous, frame))
                flags += known[1]
        return flags


class _Shown(NamedTuple):
    label: Label
    box: Box | None


def _sudden_changes(before: Mapping[int, _Shown], after: Mapping[int, _Shown]) -> Iterator[Flag]:
    for object_id, now in after.items():
        if (was := before.get(object_id)) and (change := _change(was, now)):
            message = f"Object {object_id} {change}."
            yield Flag(FlagKind.SUDDEN_CHANGE, now.label.frame_id, object_id, message, now.box or was.box)


def _change(was: _Shown, now: _Shown) -> str | None:
    if not (was.box and now.box):
        return "vanishes here" if was.box else "appears here" if now.box else None
    if now.label.area_pixels > _MOST_GROWTH * was.label.area_pixels:
        return "suddenly grows here"
    if was.label.area_pixels > _MOST_GROWTH * now.label.area_pixels:
        return "suddenly shrinks here"
    return None if was.box.intersection(now.box) else "jumps here"


def _overlaps(shown: Iterable[_Shown]) -> Iterator[Flag]:
    present = [(label, box) for label, box in shown if box]
    for (first, one), (second, other) in combinations(present, 2):
        share_columns = one.x < other.x + other.width and other.x < one.x + one.width
        if share_columns and one.intersection(other) and _do_overlap(first.rle, second.rle):
            shared = merge_rles(first.rle, second.rle, intersect=True)
            message = f"Objects {first.object_id} and {second.object_id} claim the same pixels."
            yield Flag(FlagKind.OVERLAP, first.frame_id, second.object_id, message, rle_box(shared))


def _unlabelled_objects(state: ClipState, frame: StoredFrame) -> Iterator[Flag]:
    for sighting in unlabelled_sightings(state, frame):
        if sighting.confidence >= _LEAST_CONFIDENCE and state.is_labelled(frame):
            message = "The detector sees something here that has no label."
            yield Flag(FlagKind.UNLABELLED_OBJECT, frame.id, None, message, rle_box(sighting.rle))


def unlabelled_sightings(state: ClipState, frame: StoredFrame) -> Iterator[Trace]:
    """What the detector saw on a frame, if it has looked, apart from the objects that are labelled."""
    rank = 1
    while (sighting := state.traces.get((frame.id, rank, Direction.SIGHTED))) and rle_area(sighting.rle):
        if not any(_do_overlap(sighting.rle, label.rle) for label in state.labels_on(frame)):
            yield sighting
        rank += 1


def _do_overlap(first: Rle, second: Rle) -> bool:
    shared = rle_area(merge_rles(first, second, intersect=True))
    return shared > _MOST_OVERLAP_SHARE * min(rle_area(first), rle_area(second))
