"""What every tracker keeps, and that each part of vcod can work with any."""

import numpy as np
import pytest

import vcod
from tests.project.building import draw, new_project
from tests.tracking.colour_tracker import ColourTracker
from tests.tracking.scenes import BLUE, RED, disc, iou, scene, segmenter
from vcod.annotation import propagate
from vcod.masks import Box
from vcod.tracking import Click, ObjectTracker, Prompt

WALK = [scene((60 + 6 * step, 90, RED), (240, 60, BLUE)) for step in range(3)]


@pytest.fixture(params=[segmenter, ColourTracker], ids=["sam2", "colour"])
def tracker(request):
    return request.param()


@pytest.mark.parametrize("prompt", [Prompt(box=Box(44, 74, 33, 33)), Prompt(clicks=(Click(60, 90),))])
def test_a_box_or_a_click_gives_its_object(tracker, prompt):
    assert isinstance(tracker, ObjectTracker)
    assert iou(tracker.segment(WALK[0], prompt)[0].mask(), disc(60, 90)) > 0.8


def test_tracks_start_from_their_masks_and_do_not_affect_each_other(tracker):
    red, blue = (tracker.follow(WALK[0], Prompt(mask=disc(*place))) for place in ((60, 90), (240, 60)))
    assert np.array_equal(red.latest.mask(), disc(60, 90))
    for step, pixels in enumerate(WALK[1:], 1):
        assert iou(red.step(pixels).mask(), disc(60 + 6 * step, 90)) > 0.8
        assert iou(blue.step(pixels).mask(), disc(240, 60)) > 0.8


def test_an_object_that_has_left_or_was_never_marked_is_absent(tracker):
    assert not tracker.follow(WALK[0], Prompt(mask=disc(60, 90))).step(scene()).is_present
    assert not tracker.follow(WALK[0], Prompt(mask=disc(-99, 0))).step(WALK[1]).is_present


def test_it_serves_the_track_command(tracker, tmp_path):
    results = vcod.track(WALK, tmp_path, [vcod.Mark(2, mask=disc(72, 90))], tracker=tracker)
    [found] = next(results.records(results.clips[0])).objects
    assert iou(found.blob().mask(WALK[0].shape[:2]), disc(60, 90)) > 0.8


def test_it_serves_labelling(tracker, tmp_path):
    with new_project(tmp_path, np.stack(WALK)) as project:
        draw(project, 1, disc(60, 90))
        propagate(project, 1, tracker)
        label = project.labels_on(3)[1]
    assert label.author == tracker.name
    assert iou(label.mask(), disc(72, 90)) > 0.8


def test_it_serves_detection_and_carries_an_object_that_the_network_misses(tracker):
    def blinking(previous, current):
        is_red = current[:, :1] > 0.6
        return 20.0 * (is_red & ~is_red[..., 90, 94]) - 10  # Blind once the disc has reached x = 94.

    frames = [scene((60 + 6 * step, 90, RED)) for step in range(5)]
    alone, tracked = (
        vcod.Detector(mode, model=blinking, tracker=tracker)(frames) for mode in ("pairs", "best")
    )
    assert not alone[-1].objects
    assert [[found.id for found in frame.objects] for frame in tracked] == [[1]] * 5
    assert iou(tracked.ids[-1] == 1, disc(84, 90)) > 0.8
