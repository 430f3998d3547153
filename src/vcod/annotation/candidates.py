"""The paper's four candidates for a frame, which of them is likeliest, and how far to trust it."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum

from vcod.annotation.spans import Pass, Span, spans
from vcod.arrays import Mask
from vcod.masks import Rle, decode_rle
from vcod.masks.polygons import Ring, trace_rings
from vcod.masks.rle import merge_rles, rle_area, rle_iou
from vcod.project import ClipState, StoredFrame, Trace

# Least squares on DAVIS training clips, against the IoU that the best candidate lacks.
_DISAGREEMENT_WEIGHT = 0.48
_UNSURENESS_WEIGHT = 0.79
_DOUBT_PER_ROOT_STEP = 0.009
# With one pass, unsureness also has to stand for the disagreement that a second would show.
_LONE_UNSURENESS_WEIGHT = 1.1
# The best of three values for preselection, on the same clips.
_CONFIDENCE_PER_ROOT_STEP = 0.1


class Candidate(StrEnum):
    FORWARD = "forward"
    BACKWARD = "backward"
    AND = "and"
    OR = "or"


@dataclass(frozen=True)
class Candidates:
    rles: Mapping[Candidate, Rle]
    """In the order of `Candidate`. Where only one pass reaches the frame, all four are its mask."""
    likeliest: Candidate
    uncertainty: float
    """From 0 to 1: about how much IoU the likeliest is expected to lack."""
    is_two_way: bool

    def mask(self, candidate: Candidate) -> Mask:
        return decode_rle(self.rles[candidate])

    def rings(self, candidate: Candidate) -> list[Ring]:
        """The outline of every part and hole. `fill_rings` gives back the very same mask."""
        return trace_rings(self.mask(candidate))


def candidates(state: ClipState, frame_id: int, object_id: int) -> Candidates | None:
    """None on a keyframe, and where no pass from the present keyframes has arrived."""
    for span in spans(state, object_id):
        if span.frames[0].id <= frame_id <= span.frames[-1].id:
            return candidates_in(state, span, span.frames[frame_id - span.frames[0].id])
    return None


def candidates_in(state: ClipState, span: Span, frame: StoredFrame) -> Candidates | None:
    arrived = [(run, trace) for run in span.passes if (trace := run.trace(state, frame))]
    if not arrived:
        return None
    forward, backward = arrived[0][1].rle, arrived[-1][1].rle
    rles = {
        Candidate.FORWARD: forward,
        Candidate.BACKWARD: backward,
        Candidate.AND: merge_rles(forward, backward, intersect=True),
        Candidate.OR: merge_rles(forward, backward, intersect=False),
    }
    run, _ = min(arrived, key=lambda pair: _rank(pair[0], pair[1], frame))
    # A pass from a frame without the object is empty all the way, and its certainty means nothing.
    confidence = max((trace.confidence for run, trace in arrived if not run.label.is_absent), default=1)
    uncertainty = (
        _DISAGREEMENT_WEIGHT * (1 - rle_iou(forward, backward))
        + (_UNSURENESS_WEIGHT if len(arrived) == 2 else _LONE_UNSURENESS_WEIGHT) * (1 - confidence)
        + _DOUBT_PER_ROOT_STEP * min(run.steps_to(frame) for run, _ in arrived) ** 0.5
    )
    return Candidates(rles, Candidate(run.direction), min(uncertainty, 1), len(arrived) == 2)


def _rank(run: Pass, trace: Trace, frame: StoredFrame) -> tuple[bool, float]:
    """A pass that has the object comes first, then the surer, allowing for how far it has come."""
    return not rle_area(trace.rle), _CONFIDENCE_PER_ROOT_STEP * run.steps_to(frame) ** 0.5 - trace.confidence
