"""Finds the frames on which objects give themselves away, and follows the objects from there."""

from collections.abc import Callable, Sequence

from vcod.detection.offline.evidence import Candidate, Evidence
from vcod.detection.offline.hypothesis import Hypothesis
from vcod.detection.offline.masks import starting_mask
from vcod.detection.offline.selection import bar_beside, is_plausible
from vcod.detection.offline.sightings import Examiner, Sighting

_LEAST_PRIOR = 0.2
_LOOKS_PER_ANCHOR = 6
_OUTLINES_PER_ANCHOR = 3
_TRIAL_FRAMES = 3
# Beside a real object most blobs last one frame. An anchor and one of its two neighbours can earn this.
_SHARE_OF_BAR_AT_FIRST = 2 / 3
# The search goes on while it finds objects, and gives up after this many attempts that add none.
_FRUITLESS_ATTEMPTS = 3
MOST_OBJECTS = 16


def search(
    examiner: Examiner,
    frames: Sequence[Evidence],
    first_new: int,
    known: Sequence[Hypothesis],
    new_key: Callable[[], int],
) -> list[Hypothesis]:
    """New hypotheses for what `known` does not explain on the frames from `first_new` on."""
    parts = examiner.parts
    candidates = [
        candidate
        for evidence in frames[first_new:]
        for candidate in evidence.candidates(from_motion=parts.motion_candidates)
        if candidate.prior >= _LEAST_PRIOR
    ]
    candidates.sort(key=lambda candidate: -candidate.prior)
    found: list[Hypothesis] = []
    fruitless = 0
    while fruitless < _FRUITLESS_ATTEMPTS and len(known) + len(found) < (
        MOST_OBJECTS if parts.several_hypotheses else 1
    ):
        candidates = [one for one in candidates if _is_promising(one, [*known, *found])]
        if not candidates:
            break
        tried, candidates = candidates[:_LOOKS_PER_ANCHOR], candidates[_LOOKS_PER_ANCHOR:]
        hypothesis = None
        if anchor := _best_anchor(examiner, tried):
            hypothesis = _follow(examiner, frames, *anchor, Hypothesis(new_key()), [*known, *found])
        if hypothesis:
            found.append(hypothesis)
        else:
            fruitless += 1
    return found


def _is_promising(candidate: Candidate, others: Sequence[Hypothesis]) -> bool:
    """A hypothesis seldom scores above the prior of its best frame, so a lower one would fail its trial."""
    if candidate.prior < bar_beside(others, [candidate.evidence]):
        return False
    return not any(other.explains(candidate) for other in others)


def _best_anchor(examiner: Examiner, candidates: Sequence[Candidate]) -> tuple[Evidence, Sighting] | None:
    """Of the candidates that survive crop refinement, the one that both models outline most alike."""
    looks = [(candidate, examiner.verify(candidate)) for candidate in candidates]
    looks.sort(key=lambda look: -look[0].prior * look[1].confidence)
    anchors = [
        (candidate.evidence, sighting)
        for candidate, seen in looks[:_OUTLINES_PER_ANCHOR]
        if (sighting := examiner.outline(candidate.evidence, seen)) and sighting.tracked.is_present
    ]
    return max(anchors, key=lambda anchor: anchor[1].worth, default=None)


def _follow(
    examiner: Examiner,
    frames: Sequence[Evidence],
    start: Evidence,
    anchor: Sighting,
    hypothesis: Hypothesis,
    others: Sequence[Hypothesis],
) -> Hypothesis | None:
    """Both ways from the anchor, unless the first few frames each way speak against it."""
    index = frames.index(start)
    passes = [frames[index + 1 :], frames[:index][::-1] if examiner.parts.backward_pass else []]
    shape = starting_mask(anchor)  # Later masks take after the first, so it gets the best of both models.
    # Finding an object anew is left to the detector, which is less easily taken in by a look-alike.
    followers = [examiner.tracker.follow(start.pixels, shape, searches=False) for _ in passes]
    hypothesis.add(start, anchor)

    def extend(span: slice) -> list[bool]:
        ways = zip(followers, passes, strict=True)
        return [hypothesis.extend(examiner, follower, ahead[span], others) for follower, ahead in ways]

    extend(slice(1))
    if hypothesis.score < _SHARE_OF_BAR_AT_FIRST * bar_beside(others, [start]):
        return None
    extend(slice(1, _TRIAL_FRAMES))
    if not is_plausible(hypothesis, others):
        return None
    forward, _ = extend(slice(_TRIAL_FRAMES, None))
    hypothesis.follower = followers[0] if forward else None
    return hypothesis
