import time

import pytest

from tests.project.building import NOTHING, block, draw, guess
from vcod.errors import VcodError
from vcod.project import ConflictError, NotFoundError, Origin, PersonProgress, Review
from vcod.project.records import paint


def test_a_mask_is_kept_with_its_author_time_and_origin(project):
    before = time.time()
    draw(project, 2, block(3), by=" Zoe\u0308 ")
    label = project.labels_on(2)[1]
    assert (label.mask() == block(3)).all()
    assert (label.author, label.origin, label.review) == ("Zo\u00eb", Origin.DRAWN, Review.PENDING)
    assert label.is_keyframe and before <= label.saved_at <= time.time()


def test_absent_is_a_label_and_not_labelled_yet_is_none(project):
    absent = draw(project, 1, NOTHING)
    assert absent.is_absent and not absent.is_keyframe
    assert project.progress()[0].labelled == 1
    project.labels.clear(1, 1, by="ana", revision=absent.revision)
    assert project.labels_on(1) == {} and project.progress()[0].labelled == 0


@pytest.mark.parametrize("second", ["ben", "ana"], ids=["two people", "two tabs"])
def test_a_stale_edit_is_a_conflict_that_carries_the_other_version(project, second):
    first = project.labels.save(1, 1, block(0), by="ana", revision=0)
    with pytest.raises(ConflictError, match="ana has changed") as caught:
        project.labels.save(1, 1, block(9), by=second, revision=0)
    assert caught.value.theirs == first == project.labels_on(1)[1]
    project.labels.save(1, 1, block(9), by=second, revision=caught.value.theirs.revision)
    project.history.undo(second)
    assert project.labels_on(1)[1] == first


def test_a_models_change_blocks_a_verdict_but_not_a_stroke(project):
    seen = guess(project, 1, block(0))
    guess(project, 1, block(5))
    with pytest.raises(ConflictError):
        project.labels.approve([seen], by="rae")
    assert project.labels.save(1, 1, block(9), by="ana", revision=seen.revision).author == "ana"


def test_approving_several_is_all_or_nothing(project):
    seen = [draw(project, frame, block(0)) for frame in (1, 2)]
    draw(project, 2, block(1))
    with pytest.raises(ConflictError):
        project.labels.approve(seen, by="rae")
    with pytest.raises(VcodError, match="not labelled"):
        project.labels.approve([seen[0], (3, 1, 0)], by="rae")
    assert project.progress()[0].approved == 0


def test_review_and_progress_by_person(project):
    project.clips.assign(1, "ana", by="rae")
    good, bad = draw(project, 1, block(0)), draw(project, 2, block(0), origin=Origin.CHOSEN)
    project.labels.approve([good, guess(project, 3, block(0))], by="rae")
    project.labels.send_back([bad], "The tail is missing", by="rae")
    assert project.labels_on(2)[1].comment == "The tail is missing"
    assert project.labels_on(3)[1].origin == Origin.MODEL
    [clip] = project.progress()
    assert (clip.frames, clip.keyframes, clip.labelled, clip.approved, clip.sent_back) == (8, 1, 3, 2, 1)
    assert project.people() == [
        PersonProgress("ana", 1, 1, 1, 1, 0, 1, 0),
        PersonProgress("rae", 0, 0, 0, 0, 3, 0, 0),
    ]
    assert draw(project, 1, block(1)).review == draw(project, 2, block(1)).review == Review.PENDING


def test_a_contested_pixel_goes_to_a_person_and_then_to_the_lowest_id(project):
    project.clips.add_object(1, by="ana")
    guess(project, 1, block(0))
    draw(project, 1, block(3), object_id=2)
    assert paint(project.labels_on(1).values(), NOTHING.shape)[5, 4] == 2
    draw(project, 1, block(0))
    assert paint(project.labels_on(1).values(), NOTHING.shape)[5, 4] == 1


def test_bad_edits_name_their_fault(project):
    with pytest.raises(VcodError, match=r"31×24, but frame 00000 is 32×24"):
        draw(project, 1, NOTHING[:, 1:])
    with pytest.raises(NotFoundError, match="no object 7"):
        draw(project, 1, NOTHING, object_id=7)
    with pytest.raises(NotFoundError, match="no frame"):
        project.frame(10**30)
    with pytest.raises(VcodError, match="name must have"):
        draw(project, 1, NOTHING, by=" ")
