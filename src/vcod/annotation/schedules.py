"""Which frame a person should draw next. A schedule sees the project alone, and never any ground truth."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from vcod.annotation.spans import Span, spans
from vcod.project import ClipState, Direction, StoredFrame

# On DAVIS training clips, error grows as this power of the distance from a keyframe,
_GROWTH = 0.06
# and a second pass to choose from removes this share of it.
_SECOND_PASS_SHARE = 0.07
LEAST_GAIN = 0.01
"""A mask is worth drawing if it is expected to add this much to the clip's mean IoU."""
# A longer clip counts as this long, or no mask could ever move its mean.
_LONGEST_CLIP_FRAMES = 150
# Where the model fails throughout, more keyframes do not cure it: the rest is for review to correct.
_LEAST_FRAMES_PER_KEYFRAME = 3


class Schedule(StrEnum):
    GUIDED = "guided"
    """Where a mask is expected to help most, until none would help enough."""
    PAPER = "paper"
    """Every sixth frame."""
    EVEN = "even"
    """Every ninth frame, which is two thirds of the paper's effort."""

    @property
    def longest_gap_frames(self) -> int:
        """The furthest that propagation goes from a person's mask before another is asked for."""
        return _LONGEST_GAP_FRAMES[self]


_LONGEST_GAP_FRAMES = {Schedule.GUIDED: 24, Schedule.PAPER: 6, Schedule.EVEN: 9}


@dataclass(frozen=True)
class Request:
    frame: StoredFrame
    object_id: int
    gain: float | None = None
    """What a mask there is expected to add to the clip's mean IoU, if that is why it is asked for."""


def next_in_turn(state: ClipState, schedule: Schedule) -> Request | None:
    """The earliest frame that is a whole gap past the last one that a person made or accepted."""
    due = (Request(frame, span.object_id) for span in spans(state) if (frame := _due(state, span, schedule)))
    return min(due, key=lambda request: request.frame.id, default=None)


def most_helpful(state: ClipState, least_gain: float = LEAST_GAIN) -> Request | None:
    """The guided choice, or None when it is time to stop. Propagation must be up to date."""
    frames = [frame for frame in state.frames if not frame.excluded]
    keyframes = Counter(
        label.object_id for frame in frames for label in state.labels_on(frame) if label.is_keyframe
    )
    best = None
    for span in spans(state):
        if span.passes and keyframes[span.object_id] * _LEAST_FRAMES_PER_KEYFRAME < len(frames):
            gains = _gains(state, span) / min(len(frames), _LONGEST_CLIP_FRAMES)
            if gains.max() > least_gain:
                least_gain = float(gains.max())
                best = Request(span.frames[gains.argmax()], span.object_id, least_gain)
    return best


def evenly_spaced(frames: int, masks: int) -> list[int]:
    """Positions from 0, with half a gap after the last, which has a keyframe on one side only."""
    gap = max(1, (frames - 1) / (masks - 0.5))
    return [int(index * gap + 0.5) for index in range(min(masks, frames))]


def _due(state: ClipState, span: Span, schedule: Schedule) -> StoredFrame | None:
    if not span.passes:
        return None
    run, steps, gap_frames = span.passes[0], 0, schedule.longest_gap_frames
    for frame in run.frames:
        label = state.labels.get((frame.id, span.object_id))
        # The guided schedule trusts a detector's results until they are uncertain.
        is_given = schedule == Schedule.GUIDED and label is not None and label.basis == Direction.IMPORTED
        steps = 0 if is_given or (label and label.is_protected) else steps + 1
        # The reference frame is the first that shows the object, unless the model finds it earlier.
        if steps >= gap_frames and not (run.direction == Direction.BACKWARD and label and label.is_absent):
            return frame
    return None


def _gains(state: ClipState, span: Span) -> NDArray[np.float64]:
    """For each frame, the IoU that a mask on it is expected to add, summed over the span.

    It removes that frame's uncertainty, and part of that of each frame nearer to it than to any keyframe.
    """
    labels = [state.labels.get((frame.id, span.object_id)) for frame in span.frames]
    is_open = np.array([label is not None and not label.is_protected for label in labels])
    uncertainties = np.array([label.doubt if label else 0.0 for label in labels]) * is_open
    steps = np.array([min(run.steps_to(frame) for run in span.passes) for frame in span.frames])
    gains, reach = uncertainties.copy(), min(len(uncertainties) - 1, Schedule.GUIDED.longest_gap_frames)
    for offset in range(1, reach + 1):
        relief = uncertainties * (1 - (offset / steps) ** _GROWTH).clip(0)
        gains[offset:] += relief[:-offset]
        gains[:-offset] += relief[offset:]
    if len(span.passes) == 1:  # The frames up to the new keyframe also gain a second pass.
        outwards = steps.argsort()
        gains[outwards] += _SECOND_PASS_SHARE * (uncertainties[outwards].cumsum() - uncertainties[outwards])
    return gains * is_open
