from contextlib import suppress
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.project.building import NOTHING, block, contents, draw, guess, new_project
from vcod.errors import VcodError
from vcod.project import ConflictError, Project

EDITS = {
    "draw": lambda p, by, frame, n: draw(p, frame.id, block(n), by, 1 + n % 2),
    "absent": lambda p, by, frame, n: draw(p, frame.id, NOTHING, by),
    "approve": lambda p, by, frame, n: p.labels.approve(p.state(frame.clip_id).labels.values(), by=by),
    "send back": lambda p, by, frame, n: p.labels.send_back(p.labels_on(frame.id).values(), str(n), by=by),
    "add object": lambda p, by, frame, n: p.clips.add_object(frame.clip_id, by=by),
    "remove object": lambda p, by, frame, n: p.clips.remove_object(frame.clip_id, 1 + n % 2, by=by),
    "exclude": lambda p, by, frame, n: p.clips.exclude(frame.id, frame.id, by=by),
    "rename": lambda p, by, frame, n: p.clips.rename(frame.clip_id, str(n), by=by),
    "split": lambda p, by, frame, n: p.clips.split(frame.id, by=by),
    "merge": lambda p, by, frame, n: p.clips.merge(frame.clip_id, by=by),
    "remove": lambda p, by, frame, n: p.clips.remove(frame.clip_id, by=by),
}
edits = st.tuples(st.sampled_from(["draw", "draw", "split", *EDITS]), st.integers(1, 4), st.integers(0, 5))


def attempt(project, by, kind, frame_id, number):
    with suppress(VcodError):  # Such as merging the last clip.
        EDITS[kind](project, by, project.frame(frame_id), number)


@given(st.lists(edits, max_size=10))
def test_undo_and_redo_retrace_every_step_across_a_restart(steps):
    with TemporaryDirectory() as folder:
        with new_project(folder) as project:
            past = [contents(project)]
            for step in steps:
                attempt(project, "ana", *step)
                if contents(project) != past[-1]:
                    past.append(contents(project))
        with Project(folder) as project:
            for expected in past[-2::-1]:
                assert project.history.undo("ana") and contents(project) == expected
            assert project.history.undo("ana") is None
            for expected in past[1:]:
                assert project.history.redo("ana") and contents(project) == expected
            assert project.history.redo("ana") is None


@given(st.lists(edits, max_size=6), st.lists(edits, max_size=6), st.integers(0, 3))
def test_undo_and_redo_never_destroy_later_work_or_leave_the_project_broken(anas, bens, undone_first):
    with TemporaryDirectory() as folder, new_project(folder) as project:
        for step in anas:
            attempt(project, "ana", *step)
        for _ in range(undone_first):
            project.history.undo("ana")
        for step in bens:
            attempt(project, "ben", *step)

        def bens_labels():
            labels = (label for *_, by_key in contents(project) for label in by_key.values())
            return {label.revision for label in labels if "ben" in (label.author, label.reviewer)}

        kept = bens_labels()
        for move in [project.history.redo] * 3 + [project.history.undo] * 6:
            with suppress(ConflictError):
                move("ana")
            assert bens_labels() >= kept
            for listed in project.progress():
                state = project.state(listed.clip.id)
                with Project(folder) as unread:  # What was read bit by bit is what is there.
                    assert state == unread.state(listed.clip.id)
                assert {object_id for _, object_id in state.labels} <= set(state.objects)
                assert listed.frames + listed.excluded == len(state.frames) > 0
                assert listed.approved == sum(state.is_approved(f) and not f.excluded for f in state.frames)


def test_an_edit_that_someone_has_built_on_is_passed_over(project):
    draw(project, 1, block(0))
    draw(project, 2, block(0))
    theirs = draw(project, 2, block(5), by="ben")
    with pytest.raises(ConflictError, match="ben has changed it since") as caught:
        project.history.undo("ana")
    assert caught.value.theirs == theirs
    assert project.history.undo("ana").frame_id == 1
    assert list(project.state(1).labels.values()) == [theirs]


def test_undoing_a_batch_keeps_what_others_have_changed(project):
    project.labels.approve([draw(project, frame, block(0)) for frame in (1, 2)], by="rae")
    theirs = draw(project, 2, block(5), by="ben")
    assert project.history.undo("rae").kept == (theirs,)
    assert project.progress()[0].approved == 0 and project.labels_on(2)[1] == theirs


def test_a_models_masks_do_not_stand_in_the_way(project):
    project.clips.add_object(1, by="ana")
    draw(project, 1, block(0), object_id=2)
    project.history.undo("ana")
    guess(project, 1, block(3), object_id=2)
    guess(project, 2, block(3), object_id=2)
    assert project.history.redo("ana").action == "draw"
    assert [project.history.undo("ana").action for _ in range(2)] == ["draw", "add object"]
    assert project.state(1).labels == {}


def test_a_new_edit_ends_redo_and_history_can_be_kept_to_a_clip(project):
    second = project.clips.split(5, by="ben")
    draw(project, 1, block(0))
    draw(project, 5, NOTHING)
    assert project.history.undo("ana", clip_id=1).frame_id == 1
    assert project.history.peek("ana", second) == ("mark absent", None)
    draw(project, 2, block(0))
    assert project.history.peek("ana") == ("draw", None)
