import pytest

from tests.project.building import draw, new_project
from tests.tracking.scenes import BLUE, RED, SIZE, disc, iou, scene
from vcod.annotation import Candidate, Clicker, Tracker, candidates, propagate
from vcod.errors import VcodError
from vcod.masks import Box, bounding_box
from vcod.tracking import Click

XS = range(60, 100, 8)
PICTURES = [scene((x, 90, RED), (250, 60, BLUE)) for x in XS]


def test_forward_then_backward_or_the_reverse_gives_the_same_masks(tmp_path):
    tracker, found = Tracker(device="cpu", size=SIZE), []
    for order in ((1, 5), (5, 1)):
        with new_project(tmp_path / str(order[0]), PICTURES) as project:
            for frame in order:
                draw(project, frame, disc(XS[frame - 1], 90))
                propagate(project, 1, tracker)
            found.append([candidates(project.state(1), frame, 1) for frame in (2, 3, 4)])
    assert found[0] == found[1]
    for four, x in zip(found[0], XS[1:], strict=False):
        assert all(iou(four.mask(candidate), disc(x, 90)) > 0.8 for candidate in Candidate)


def test_clicks_and_boxes_become_masks(tmp_path):
    project, clicker, blue = new_project(tmp_path, PICTURES), Clicker("cpu", size=SIZE), disc(250, 60)
    zoomed = Box(200, 20, 110, 80)
    clicker.prepare(project, 1, zoomed)
    assert iou(clicker.segment(project, 1, [Click(250, 60)], view=zoomed)[0], blue) > 0.8
    assert iou(clicker.segment(project, 1, [Click(60, 90)], view=zoomed)[0], disc(60, 90)) > 0.8
    assert iou(clicker.segment(project, 1, box=bounding_box(blue))[0], blue) > 0.8
    half = blue.copy()
    half[:, 250:] = False
    assert iou(clicker.segment(project, 1, [Click(262, 60)], refining=half)[0], blue) > 0.7
    with pytest.raises(VcodError, match="outside the 320×180 frame"):
        clicker.segment(project, 1, [Click(400, 60)])
