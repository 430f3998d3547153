from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.annotation.following import Copier, blank_project
from tests.project.building import NOTHING, block, draw
from vcod.annotation import (
    FlagKind,
    Schedule,
    StepKind,
    frames_to_draw,
    guided_budget,
    next_step,
    propagate,
    review_flags,
)
from vcod.annotation.schedules import evenly_spaced
from vcod.tracking import Segment


def follow_steps(project, schedule, tracker, first=1):
    """Draw and propagate as told, until review. Returns the frames drawn."""
    drawn = [draw(project, first, block(0)).frame_id]
    while (step := next_step(project.state(1), schedule)).kind != StepKind.REVIEW:
        if step.kind == StepKind.PROPAGATE:
            propagate(project, 1, tracker, schedule=schedule)
        else:
            assert step.kind == StepKind.DRAW and project.labels_on(step.frame_id)
            drawn.append(draw(project, step.frame_id, block(0)).frame_id)
    assert project.progress()[0].labelled == project.progress()[0].frames
    return drawn


def test_from_an_empty_clip_to_done(tmp_path):
    project = blank_project(tmp_path, 15, objects=0)
    assert next_step(project.state(1)).kind == StepKind.REFERENCE
    project.clips.add_object(1, by="ana")
    assert follow_steps(project, Schedule.PAPER, Copier()) == [1, 7, 13]
    project.labels.send_back([project.labels_on(4)[1]], "A leg is missing", by="rae")
    step = next_step(project.state(1), Schedule.PAPER)
    assert (step.kind, step.frame_id) == (StepKind.FIX, 4) and "A leg is missing" in step.message
    project.labels.approve(project.state(1).labels.values(), by="rae")
    assert next_step(project.state(1), Schedule.PAPER).kind == StepKind.DONE


def test_frames_before_the_reference_are_asked_for_only_if_the_model_finds_the_object_there(tmp_path):
    class LosesItBackwards(Copier):
        def follow(self, pixels, start):
            track, absent = super().follow(pixels, start), Segment.from_mask(NOTHING)
            return SimpleNamespace(step=lambda now: track.step(now) if now.max() > pixels.max() else absent)

    assert follow_steps(blank_project(tmp_path / "a", 22), Schedule.PAPER, Copier(), 15) == [15, 9, 3, 21]
    assert follow_steps(blank_project(tmp_path / "b", 22), Schedule.PAPER, LosesItBackwards(), 15) == [15, 21]


def test_guided_asks_where_the_model_is_unsure_and_stops_when_it_is_not(tmp_path):
    assert follow_steps(blank_project(tmp_path / "sure", 60), Schedule.GUIDED, Copier()) == [1, 25, 49]
    unsure = Copier(confidence=lambda frame: 0.1 if frame == 9 else 1)
    assert follow_steps(blank_project(tmp_path / "unsure", 20), Schedule.GUIDED, unsure) == [1, 9]


def test_guided_never_asks_for_more_than_a_third_of_a_hopeless_clip(tmp_path):
    assert len(follow_steps(blank_project(tmp_path, 12), Schedule.GUIDED, Copier(lambda frame: 0))) == 4


def test_a_budget_goes_to_the_clip_in_most_doubt(tmp_path):
    project, asked = blank_project(tmp_path, 36), []
    project.clips.split(19, by="ana")
    tracker = Copier(confidence=lambda frame: 0.9 if frame < 19 else 0.3)
    for step in frames_to_draw(project, tracker, most_frames=guided_budget(project)):
        asked.append(project.frame(draw(project, step.frame_id, block(0)).frame_id).clip_id)
    assert asked == [1, 2, 2, 2]


def test_guided_asks_between_keyframes_that_disagree(tmp_path):
    project = blank_project(tmp_path, 21)
    for frame, left in ((1, 0), (11, 0), (21, 20)):
        draw(project, frame, block(left))
    propagate(project, 1, Copier())
    step = next_step(project.state(1))
    assert step.kind == StepKind.DRAW and 14 <= step.frame_id <= 18


def test_each_stretch_needs_its_own_reference(tmp_path):
    project = blank_project(tmp_path, 9)
    project.clips.exclude(4, 5, by="ana")
    draw(project, 1, block(0))
    step = next_step(project.state(1))
    assert (step.kind, step.frame_id, step.object_id) == (StepKind.REFERENCE, 6, 1)


@given(st.integers(1, 200), st.integers(1, 200))
def test_even_spacing_draws_as_many_as_it_is_told(frames, masks):
    positions = evenly_spaced(frames, masks)
    assert len(set(positions)) == min(frames, masks) and positions[0] == 0 and positions[-1] < frames


@pytest.mark.parametrize(
    ("mask", "words"),
    [
        (block(0, side=12), "grows"),
        (block(0, side=3), "shrinks"),
        (block(20), "jumps"),
        (NOTHING, "vanishes"),
    ],
)
def test_a_sudden_change_is_flagged_and_reviewed_first(tmp_path, mask, words):
    project = blank_project(tmp_path, 3)
    last = [draw(project, frame, shown) for frame, shown in enumerate((block(1), block(0), mask), 1)][-1]
    [flag] = review_flags(project.state(1))
    assert (flag.kind, flag.frame_id) == (FlagKind.SUDDEN_CHANGE, 3) and words in flag.message
    assert next_step(project.state(1)).frame_id == 3
    project.labels.approve([last], by="rae")
    assert review_flags(project.state(1)) == []


def test_objects_that_claim_the_same_pixels_are_flagged(tmp_path):
    project = blank_project(tmp_path, 2, objects=2)
    draw(project, 1, block(0))
    draw(project, 1, block(3), object_id=2)
    [flag] = review_flags(project.state(1))
    assert (flag.kind, flag.box) == (FlagKind.OVERLAP, (3, 4, 3, 6))
