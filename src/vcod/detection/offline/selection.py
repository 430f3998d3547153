"""Decides which hypotheses are objects, and which of them are the same object."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from vcod.detection.offline.evidence import Evidence
from vcod.detection.offline.hypothesis import Hypothesis

# From `benchmarks/best_mode.py fit`: 19 of 20 hidden animals score more, and 50 of 54 empty clips less.
LEAST_SCORE = 0.5
# The detector's belief is in the whole frame, so beside a real object any blob borrows it.
_LEAST_SHARE_OF_BEST = 0.7
_NEIGHBOURS = 2
# A rival that is suddenly far larger than the object ever was has gone over to what covers it.
_MOST_GROWTH = 3


def bar_beside(others: Sequence[Hypothesis], frames: Sequence[Evidence]) -> float:
    """The score that a hypothesis needs because of those that are in view on the same frames."""
    beside = (other for other in others if 2 * sum(map(other.is_on, frames)) > len(frames))
    return _LEAST_SHARE_OF_BEST * max((other.score for other in beside), default=0)


def is_plausible(hypothesis: Hypothesis, others: Sequence[Hypothesis]) -> bool:
    frames = [frame for frame in hypothesis.sightings if hypothesis.is_on(frame)]
    return hypothesis.score >= max(LEAST_SCORE, bar_beside(others, frames))


def select(hypotheses: Sequence[Hypothesis], frames: Sequence[Evidence]) -> list[Hypothesis]:
    """One hypothesis for each object, made of the best stretches of all that followed it."""
    objects: list[Hypothesis] = []
    for hypothesis in sorted(hypotheses, key=lambda one: -one.merit):
        _drop_unsupported_stretches(hypothesis, frames)
        if same := next((one for one in objects if one.meetings(hypothesis) >= 2), None):
            _merge(same, hypothesis, frames)
        elif is_plausible(hypothesis, objects):
            objects.append(hypothesis)
    return objects


def _drop_unsupported_stretches(hypothesis: Hypothesis, frames: Sequence[Evidence]) -> None:
    """What the tracker picks up after an absence may be a look-alike, so the detector must see it too."""
    for index, (is_on, group) in enumerate(groupby(frames, hypothesis.is_on)):
        stretch = list(group)
        was_vouched_for = index == 0 and hypothesis.credit > 0
        if (
            is_on
            and not was_vouched_for
            and not any(hypothesis.sightings[frame].is_seen for frame in stretch)
        ):
            for frame in stretch:
                del hypothesis.sightings[frame]


def _merge(kept: Hypothesis, rival: Hypothesis, frames: Sequence[Evidence]) -> None:
    """Give each frame to whichever does better around it."""
    lead = np.array([rival.worth_on(frame) - kept.worth_on(frame) for frame in frames])
    largest = max(one.region.sum() for one in kept.sightings.values())
    for index, frame in enumerate(frames):
        if not rival.is_on(frame) or rival.sightings[frame].region.sum() > _MOST_GROWTH * largest:
            continue
        if not kept.is_on(frame) or lead[max(0, index - _NEIGHBOURS) : index + _NEIGHBOURS + 1].sum() > 0:
            kept.add(frame, rival.sightings[frame])
            largest = max(largest, kept.sightings[frame].region.sum())
            if frame is frames[-1]:
                kept.follower = rival.follower or kept.follower
    kept.key, kept.credit = min(kept.key, rival.key), max(kept.credit, rival.credit)
