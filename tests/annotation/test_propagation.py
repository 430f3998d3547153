from tempfile import TemporaryDirectory

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.annotation.following import Copier, blank_project, lefts
from tests.project.building import NOTHING, block, draw
from vcod.annotation import Candidate, Schedule, candidates, needs_propagation, propagate
from vcod.masks.polygons import fill_rings
from vcod.project import Origin


@pytest.fixture
def project(tmp_path):
    with blank_project(tmp_path, 10) as opened:
        yield opened


def test_the_nearer_keyframe_is_preselected_and_the_ends_take_the_one_pass_that_reaches_them(project):
    draw(project, 3, block(0))
    draw(project, 8, block(4))
    assert needs_propagation(project.state(1)) and propagate(project, 1, Copier())
    state = project.state(1)
    assert lefts(project) == [0] * 5 + [4] * 5 and not needs_propagation(state)
    assert (state.labels[5, 1].origin, state.labels[5, 1].author) == (Origin.MODEL, "copier")
    between, before = candidates(state, 5, 1), candidates(state, 1, 1)
    assert [between.mask(candidate).sum() for candidate in Candidate] == [36, 36, 12, 60]
    assert between.is_two_way and not before.is_two_way and between.uncertainty > before.uncertainty
    assert all((before.mask(candidate) == block(0)).all() for candidate in Candidate)
    assert candidates(state, 3, 1) is None


def test_a_ring_with_an_island_two_blobs_and_a_line_survive_as_polygons(project):
    shape = (block(1, 1, 12) & ~block(3, 3, 8)) | block(6, 6, 2) | block(20, 2, 4)
    shape[20, 2:30] = True
    draw(project, 1, shape)
    propagate(project, 1, Copier())
    rings = candidates(project.state(1), 2, 1).rings(Candidate.AND)
    assert len(rings) == 5 and (fill_rings(rings, *shape.shape) == shape).all()


def test_a_correction_recomputes_only_its_two_spans_and_only_from_itself(project):
    for frame in (1, 7, 10):
        draw(project, frame, block(0))
    propagate(project, 1, Copier())
    draw(project, 4, block(9))
    propagate(project, 1, tracker := Copier())
    assert sorted(tracker.steps) == [("backward", 2), ("backward", 3), ("forward", 5), ("forward", 6)]
    project.labels.approve([project.labels_on(4)[1]], by="rae")
    assert not needs_propagation(project.state(1))


def test_a_correction_on_frame_6_changes_later_frames_but_nothing_made_or_accepted(project):
    draw(project, 1, block(0))
    propagate(project, 1, Copier())
    draw(project, 8, block(1), origin=Origin.CHOSEN)
    project.labels.approve([project.labels_on(9)[1]], by="rae")
    project.labels.send_back([project.labels_on(5)[1]], "Too small", by="rae")
    kept = [project.labels_on(frame) for frame in (1, 5, 8, 9)]
    draw(project, 6, block(7))
    propagate(project, 1, Copier())
    assert lefts(project) == [0, 0, 0, 7, 0, 7, 7, 1, 0, 7]
    assert [project.labels_on(frame) for frame in (1, 5, 8, 9)] == kept


def test_edits_during_a_pass_win_and_a_result_from_an_old_keyframe_never_lands(project):
    seen = set()

    def edit(frame):
        seen.update(lefts(project)[4:])
        if len(tracker.steps) == 4:
            draw(project, 1, block(9))
        if len(tracker.steps) == 12:
            draw(project, 10, block(2), origin=Origin.CHOSEN)

    draw(project, 1, block(0))
    propagate(project, 1, tracker := Copier(on_step=edit))
    assert lefts(project) == [9] * 9 + [2] and 0 not in seen


def test_cancelling_keeps_what_is_done(project):
    draw(project, 1, block(0))
    tracker, reports = Copier(), []
    assert not propagate(project, 1, tracker, cancelled=lambda: len(tracker.steps) == 3)
    assert lefts(project) == [0] * 4 + [None] * 6
    assert propagate(project, 1, Copier(), progress=lambda *report: reports.append(report[1:]))
    assert lefts(project) == [0] * 10 and reports[-1] == (9, 9)


def test_an_object_deleted_on_one_frame_stays_on_the_others_and_undo_restores_it(project):
    draw(project, 1, block(0))
    propagate(project, 1, Copier())
    draw(project, 4, NOTHING)
    propagate(project, 1, Copier())
    assert lefts(project) == [0, 0, 0, "-"] + [0] * 6
    project.history.undo("ana")
    assert lefts(project) == [0] * 10


def test_an_empty_keyframe_says_that_the_object_is_away(project):
    draw(project, 1, block(0))
    for frame in (4, 7):
        draw(project, frame, NOTHING, keyframe=True)
    propagate(project, 1, Copier())
    assert lefts(project) == [0, 0, 0] + ["-"] * 7
    assert not candidates(project.state(1), 3, 1).mask(Candidate.AND).any()


def test_undoing_the_only_keyframe_takes_its_masks_away(project):
    draw(project, 1, block(0))
    propagate(project, 1, Copier())
    project.history.undo("ana")
    propagate(project, 1, Copier())
    assert lefts(project) == [None] * 10
    project.history.redo("ana")
    propagate(project, 1, tracker := Copier())
    assert lefts(project) == [0] * 10 and not tracker.steps


def test_no_pass_crosses_an_excluded_stretch_or_goes_past_the_next_frame_to_draw(project):
    draw(project, 1, block(0))
    propagate(project, 1, Copier(), schedule=Schedule.PAPER)
    assert lefts(project) == [0] * 7 + [None] * 3
    project.clips.exclude(4, 4, by="ana")
    propagate(project, 1, Copier(), schedule=None)
    assert lefts(project)[4:] == [None] * 6


def test_a_second_object_leaves_the_first_as_it_was(project):
    draw(project, 1, block(0))
    propagate(project, 1, Copier())
    first = project.state(1).labels
    draw(project, 5, block(3), object_id=project.clips.add_object(1, by="ana"))
    propagate(project, 1, Copier())
    assert lefts(project, 2) == [3] * 10
    assert {key: project.state(1).labels[key] for key in first} == first


@settings(max_examples=20)
@given(st.lists(st.tuples(st.integers(1, 10), st.integers(0, 9), st.booleans()), min_size=1, max_size=6))
def test_the_order_of_edits_and_passes_does_not_matter(edits):
    with (
        TemporaryDirectory() as a,
        TemporaryDirectory() as b,
        blank_project(a, 10) as stepwise,
        blank_project(b, 10) as at_once,
    ):
        for frame, left, is_undone in edits:
            draw(stepwise, frame, block(left))
            propagate(stepwise, 1, Copier())
            if is_undone:
                stepwise.history.undo("ana")
            else:
                draw(at_once, frame, block(left))
        for project in (stepwise, at_once):
            propagate(project, 1, Copier())
        assert lefts(stepwise) == lefts(at_once)
        doubts = [
            [label.doubt for _, label in sorted(p.state(1).labels.items())] for p in (stepwise, at_once)
        ]
        assert np.allclose(*doubts)
