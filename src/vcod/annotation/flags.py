"""Where a reviewer should look twice."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations

from vcod.annotation.spans import stretches
from vcod.masks import Box, Rle
from vcod.masks.rle import merge_rles, rle_area, rle_box
from vcod.project import ClipState, Direction, Frame, Label, Trace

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
    flags: list[Flag] = []
    for frames in stretches(state):
        for previous, frame in zip([None, *frames], frames, strict=False):
            if not state.is_approved(frame):
                flags += _sudden_changes(state, previous, frame) if previous else ()
                flags += _overlaps(state.labels_on(frame))
                flags += _unlabelled_objects(state, frame)
    return flags


def _sudden_changes(state: ClipState, previous: Frame, frame: Frame) -> Iterator[Flag]:
    for label in state.labels_on(frame):
        before = state.labels.get((previous.id, label.object_id))
        if before and (change := _change(before, label)):
            message, box = f"Object {label.object_id} {change}.", rle_box(label.rle) or rle_box(before.rle)
            yield Flag(FlagKind.SUDDEN_CHANGE, frame.id, label.object_id, message, box)


def _change(before: Label, after: Label) -> str | None:
    was, now = rle_box(before.rle), rle_box(after.rle)
    if not (was and now):
        return "vanishes here" if was else "appears here" if now else None
    if after.area_pixels > _MOST_GROWTH * before.area_pixels:
        return "suddenly grows here"
    if before.area_pixels > _MOST_GROWTH * after.area_pixels:
        return "suddenly shrinks here"
    return None if was.intersection(now) else "jumps here"


def _overlaps(labels: list[Label]) -> Iterator[Flag]:
    for first, second in combinations((label for label in labels if not label.is_absent), 2):
        if _do_overlap(first.rle, second.rle):
            shared = merge_rles(first.rle, second.rle, intersect=True)
            message = f"Objects {first.object_id} and {second.object_id} claim the same pixels."
            yield Flag(FlagKind.OVERLAP, first.frame_id, second.object_id, message, rle_box(shared))


def _unlabelled_objects(state: ClipState, frame: Frame) -> Iterator[Flag]:
    for sighting in unlabelled_sightings(state, frame) if state.is_labelled(frame) else ():
        if sighting.confidence >= _LEAST_CONFIDENCE:
            message = "The detector sees something here that has no label."
            yield Flag(FlagKind.UNLABELLED_OBJECT, frame.id, None, message, rle_box(sighting.rle))


def unlabelled_sightings(state: ClipState, frame: Frame) -> Iterator[Trace]:
    """What the detector saw on a frame, if it has looked, apart from the objects that are labelled."""
    rank = 1
    while (sighting := state.traces.get((frame.id, rank, Direction.SIGHTED))) and rle_area(sighting.rle):
        if not any(_do_overlap(sighting.rle, label.rle) for label in state.labels_on(frame)):
            yield sighting
        rank += 1


def _do_overlap(first: Rle, second: Rle) -> bool:
    shared = rle_area(merge_rles(first, second, intersect=True))
    return shared > _MOST_OVERLAP_SHARE * min(rle_area(first), rle_area(second))
