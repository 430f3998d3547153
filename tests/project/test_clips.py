import pytest

from tests.project.building import block, contents, draw
from vcod.errors import VcodError


def test_splitting_and_merging_keep_every_label(project):
    project.clips.set_attributes(1, {"source": "dive", "scene": "aquatic"}, by="ana")
    labels = [draw(project, frame, block(frame)) for frame in (2, 6)]
    whole = contents(project)
    second = project.state(project.clips.split(5, by="ana"))
    assert (second.clip.name, second.clip.attributes["scene"]) == ("clip_2", "aquatic")
    assert [frame.number for frame in second.frames] == [4, 5, 6, 7]
    assert list(second.labels.values()) == labels[1:]
    assert [(clip.frames, clip.labelled) for clip in project.progress()] == [(4, 1), (4, 1)]
    project.clips.merge(1, by="ana")
    assert contents(project) == whole


def test_merging_refuses_to_take_two_kinds_of_object_for_one(project):
    second = project.clips.split(5, by="ana")
    project.clips.set_category(1, 1, "crab", by="ana")
    project.clips.set_category(second, 1, "moth", by="ana")
    with pytest.raises(VcodError, match="'crab' in 'clip' but 'moth'"):
        project.clips.merge(1, by="ana")
    with pytest.raises(VcodError, match="no clip follows"):
        project.clips.merge(second, by="ana")


def test_an_excluded_stretch_keeps_its_labels_but_does_not_count(project):
    draw(project, 3, block(0))
    project.clips.exclude(4, 2, by="ana")
    assert [(clip.frames, clip.excluded, clip.labelled) for clip in project.progress()] == [(5, 3, 0)]
    project.clips.exclude(1, 8, by="ana", excluded=False)
    assert [(clip.frames, clip.excluded, clip.labelled) for clip in project.progress()] == [(8, 0, 1)]


@pytest.mark.parametrize("name", ["a/b", "..", "a\\b", "", "a\0", "CLIP_2"])
def test_a_name_must_suit_a_folder_of_its_own(project, name):
    project.clips.split(5, by="ana")
    with pytest.raises(VcodError):
        project.clips.rename(1, name, by="ana")


def test_attributes_are_changed_one_by_one(project):
    project.clips.set_attributes(1, {"scene": "field", "site": "A"}, by="ana")
    project.clips.set_attributes(1, {"site": None, "motion": "camera"}, by="ben")
    assert project.state(1).clip.attributes == {"scene": "field", "motion": "camera"}
