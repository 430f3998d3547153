"""Finds the frames in which nothing has changed, as most of a fixed camera's are. No model need see them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2

from vcod.arrays import Pixels
from vcod.detection.clock import Clock, seconds_between
from vcod.media.frame import Frame

# It bounds how long a change too faint to notice can go unexamined.
_LONGEST_SPAN_SECONDS = 5
# Frames are compared at about the network's size, over patches smaller than the smallest object it reports.
_SIDE_PIXELS, _PATCH_PIXELS = 448, 5
# In levels of 255: a patch has changed if it stands out from the noise, and past the most in any case.
_LEAST_CHANGE, _NOISE_FACTOR, _MOST_CHANGE = 3, 3, 10


@dataclass(frozen=True, eq=False)
class StaticSpan(Frame):
    """A frame that is to be examined, and those after it that look the same."""

    repeats: tuple[Frame, ...] = ()
    """They share its pixels."""

    @property
    def last_number(self) -> int:
        return (self, *self.repeats)[-1].number


def times_of(frame: Frame, clock: Clock) -> list[float]:
    """Tick for a frame, and for its repeats if it is a span."""
    return [clock.tick(one) for one in (frame, *(frame.repeats if isinstance(frame, StaticSpan) else ()))]


def static_spans(frames: Iterable[Frame], after: Frame | None = None) -> Iterator[StaticSpan]:
    """Group a clip's frames. To go on with a clip, give its last span as `after`.

    Frames are compared with the start of their span, so that a slow change adds up until it shows.
    """
    first, repeats, is_at_rest = None, list[Frame](), False
    reference = _small(after) if after else None
    clock, start_seconds = Clock(), 0.0
    for frame in frames:
        small, seconds = _small(frame), clock.tick(frame)
        is_same = reference is not None and not _has_changed(reference, small)
        # The answer for a frame in which something moved rests on that motion, so it is not repeated.
        if (
            first
            and is_same
            and is_at_rest
            and seconds_between(start_seconds, seconds) < _LONGEST_SPAN_SECONDS
        ):
            repeats.append(replace(frame, pixels=first.pixels, covered=first.covered))
            continue
        if first:
            yield StaticSpan(**vars(first), repeats=tuple(repeats))
        first, repeats, reference, is_at_rest, start_seconds = frame, [], small, is_same, seconds
    if first:
        yield StaticSpan(**vars(first), repeats=tuple(repeats))


def _small(frame: Frame) -> Pixels:
    shape = frame.pixels.shape
    factor = min(*shape[:2], max(1, round((shape[0] * shape[1]) ** 0.5 / _SIDE_PIXELS)))
    return cv2.resize(frame.pixels, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _has_changed(before: Pixels, now: Pixels) -> bool:
    if before.shape != now.shape:
        return True
    change = cv2.blur(cv2.absdiff(before, now), (_PATCH_PIXELS, _PATCH_PIXELS))
    noise = max(cv2.mean(change))
    return bool(change.max() > min(_LEAST_CHANGE + _NOISE_FACTOR * noise, _MOST_CHANGE))
