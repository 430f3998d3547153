import numpy as np
import pytest

from tests.evaluation.folders import SHAPE, grey, square
from vcod.evaluation.boxes import score_boxes
from vcod.evaluation.protocols import PROTOCOLS
from vcod.masks import Box


def scores(prediction, *boxes, protocol="strict"):
    return score_boxes(grey(prediction), boxes, SHAPE, PROTOCOLS[protocol]).values


def test_success_counts_the_thresholds_that_the_overlap_exceeds():
    found = scores(square(left=4, side=8), Box(4, 6, 8, 6))
    assert found["box_iou"] == 0.75
    assert [found[f"success_{percent}"] for percent in (50, 60, 70, 80, 90)] == [1, 1, 1, 0, 0]
    assert found["mean_success"] == pytest.approx(0.6)


def test_boxes_are_joined_and_cut_to_the_frame():
    assert scores(square(left=0, side=8), Box(-3, 6, 5, 2), Box(6, 12, 2, 2))["box_iou"] == 1


def test_frames_without_a_box():
    nothing = np.zeros(SHAPE, bool)
    assert (scores(nothing)["box_iou"], scores(nothing)["false_alarm_rate"]) == (1, 0)
    assert (scores(square())["box_iou"], scores(square())["false_alarm_rate"]) == (0, 1)
    assert scores(nothing, protocol="cad")["box_iou"] == 0
