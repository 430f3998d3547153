"""How keyframes divide a clip, and which passes of the model are still true to them."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby, pairwise

from vcod.project import ClipState, Direction, Label, StoredFrame, Trace


@dataclass(frozen=True)
class Pass:
    """The model's run from one keyframe, in one direction."""

    keyframe: StoredFrame
    label: Label
    direction: Direction
    frames: tuple[StoredFrame, ...]
    """In the order of travel, without the keyframe."""

    @cached_property
    def basis(self) -> str:
        """All that its masks depend on. Where it stops is not part of that, so a new keyframe ahead of it
        leaves the frames up to there valid."""
        digest = hashlib.blake2b(self.label.rle["counts"].encode(), digest_size=8)
        return f"{self.keyframe.id}:{digest.hexdigest()}"

    def trace(self, state: ClipState, frame: StoredFrame) -> Trace | None:
        """Its result there, unless that is missing or out of date."""
        trace = state.traces.get((frame.id, self.label.object_id, self.direction))
        return trace if trace and trace.basis == self.basis else None

    def steps_to(self, frame: StoredFrame) -> int:
        return abs(frame.id - self.keyframe.id)


@dataclass(frozen=True)
class Span:
    """One object's frames between two keyframes, or between one and the end of a stretch."""

    object_id: int
    frames: tuple[StoredFrame, ...]
    passes: tuple[Pass, ...]
    """Forward before backward. There are none in a stretch without a keyframe."""


def stretches(state: ClipState) -> list[tuple[StoredFrame, ...]]:
    """The runs of frames that follow each other. No pass crosses an excluded frame, or joins two stills."""
    if state.clip.stills:
        return [(frame,) for frame in state.frames if not frame.excluded]
    runs = groupby(state.frames, lambda frame: None if frame.excluded else (frame.height, frame.width))
    return [tuple(frames) for size, frames in runs if size]


def spans(state: ClipState, object_id: int | None = None) -> Iterator[Span]:
    """Of one object, or of each in turn."""
    runs = stretches(state)
    for number in state.objects if object_id is None else [object_id]:
        for frames in runs:
            labels = (state.labels.get((frame.id, number)) for frame in frames)
            keys = {place: label for place, label in enumerate(labels) if label and label.is_keyframe}
            for start, end in pairwise([-1, *keys, len(frames)]):
                if between := frames[start + 1 : end]:
                    ways = ((start, Direction.FORWARD, between), (end, Direction.BACKWARD, between[::-1]))
                    passes = (Pass(frames[at], keys[at], way, path) for at, way, path in ways if at in keys)
                    yield Span(number, between, tuple(passes))


def is_protected(state: ClipState, frame: StoredFrame, object_id: int) -> bool:
    label = state.labels.get((frame.id, object_id))
    return label is not None and label.is_protected
