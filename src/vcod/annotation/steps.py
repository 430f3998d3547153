"""What to do next on a clip."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from vcod.annotation.flags import Flagger
from vcod.annotation.propagation import is_up_to_date, needs_propagation
from vcod.annotation.schedules import LEAST_GAIN, Schedule, most_helpful, next_in_turn
from vcod.annotation.spans import spans
from vcod.project import ClipState, Review
from vcod.words import counted


class StepKind(StrEnum):
    REFERENCE = "reference"
    PROPAGATE = "propagate"
    DRAW = "draw"
    FIX = "fix"
    REVIEW = "review"
    DONE = "done"


@dataclass(frozen=True)
class Step:
    kind: StepKind
    stage: int
    """Which of the paper's four steps this belongs to."""
    message: str
    frame_id: int | None = None
    object_id: int | None = None
    gain: float | None = None
    """For a mask that is optional: what it is expected to add to the clip's mean IoU."""


def next_step(
    state: ClipState,
    schedule: Schedule = Schedule.GUIDED,
    least_gain: float = LEAST_GAIN,
    flagger: Flagger | None = None,
) -> Step:
    """The most pressing thing. It needs the state's traces, and no model."""
    return next(_steps(state, schedule, least_gain, flagger or Flagger()))


def _steps(state: ClipState, schedule: Schedule, least_gain: float, flagger: Flagger) -> Iterator[Step]:
    frames = [frame for frame in state.frames if not frame.excluded]
    if not frames:
        yield Step(StepKind.DONE, 4, "Every frame of this clip is excluded.")
    returned = (label for label in state.labels.values() if label.review is Review.SENT_BACK)
    for label in sorted(returned, key=lambda label: (label.frame_id, label.object_id)):
        if not state.frames[label.frame_id - state.frames[0].id].excluded:
            message = f"{label.reviewer} sent this back: {label.comment}"
            yield Step(StepKind.FIX, 4, message, label.frame_id, label.object_id)
    yield from _references(state, frames[0].id)

    if request := next_in_turn(state, schedule):
        if is_up_to_date(state, request.frame, request.object_id):
            message = "Correct this mask, or accept it, so that propagation can go on from here."
            yield Step(StepKind.DRAW, 2, message, request.frame.id, request.object_id)
        yield Step(StepKind.PROPAGATE, 2, "Propagate to the next frame that needs a look.")
    if needs_propagation(state, schedule):
        yield Step(StepKind.PROPAGATE, 3, "Propagate both ways between the keyframes.")
    if schedule == Schedule.GUIDED and (request := most_helpful(state, least_gain)):
        message = "A mask here would help most, as the model is in doubt. Correct this one, or accept it."
        yield Step(StepKind.DRAW, 3, message, request.frame.id, request.object_id, request.gain)

    if waiting := [frame for frame in frames if not state.is_approved(frame)]:
        left = f"{counted(len(waiting), 'frame')} to go."
        for flag in flagger(state):
            yield Step(StepKind.REVIEW, 4, f"{flag.message} {left}", flag.frame_id, flag.object_id)
        labels = (label for frame in waiting for label in state.labels_on(frame))
        label = next(label for label in labels if label.review != Review.APPROVED)
        message = f"Compare each mask with its neighbours, pick or correct it, and approve it. {left}"
        yield Step(StepKind.REVIEW, 4, message, label.frame_id, label.object_id)
    yield Step(StepKind.DONE, 4, "Every frame is approved.")


def _references(state: ClipState, first_frame_id: int) -> Iterator[Step]:
    message = "Find the first frame that shows the object, and draw it there."
    if state.clip.stills:
        message = "Draw the object on this picture, or mark it absent."
    if not state.objects:
        yield Step(StepKind.REFERENCE, 1, message, first_frame_id)
    for span in spans(state):
        blank = (frame for frame in span.frames if (frame.id, span.object_id) not in state.labels)
        if not span.passes and (frame := next(blank, None)):
            yield Step(StepKind.REFERENCE, 1, message, frame.id, span.object_id)
