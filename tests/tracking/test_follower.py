import numpy as np

from tests.tracking.scenes import BLUE, RED, SAND, disc, iou, scene, segmenter
from vcod.tracking import Follower, Prompt, Segment
from vcod.tracking.appearance import AppearanceModel


def follower(x=60, y=90, *others):
    return Follower(segmenter(), scene((x, y, RED), *others), Prompt(mask=disc(x, y)))


def test_the_window_keeps_up_with_an_object_that_speeds_up():
    following = follower()
    for x in (66, 80, 110, 160):
        segment = following.step(scene((x, 90, RED)))
        assert iou(segment.mask(), disc(x, 90)) > 0.85
        assert segment.window.width < 160


def test_an_object_that_leaves_is_not_drawn_and_is_found_again_far_away():
    following = follower()
    for _ in range(3):
        segment = following.step(scene())
        assert (segment.confidence, segment.mask().any()) == (0, False)
    assert iou(following.step(scene((280, 40, RED))).mask(), disc(280, 40)) > 0.85


def test_nothing_is_carried_across_a_cut_and_the_object_returns_after_it():
    following = follower()
    assert not following.step(scene((60, 90, BLUE), ground=SAND)).is_present
    assert iou(following.step(scene((64, 90, RED))).mask(), disc(64, 90)) > 0.85


def test_a_look_alike_is_left_alone():
    following, pixels = follower(60, 90, (110, 90, RED)), scene((64, 90, RED), (108, 90, RED))
    assert iou(following.step(pixels).mask(), disc(64, 90)) > 0.85


def test_the_same_pattern_confirms_an_object_and_bare_or_flat_ground_does_not():
    likeness = AppearanceModel(scene((60, 90, RED)), Segment.from_mask(disc(60, 90)))
    moved = Segment.from_mask(disc(70, 92))
    assert likeness.confirms(scene((70, 92, RED)), moved)
    assert not likeness.confirms(scene(), moved)
    assert not likeness.confirms(np.zeros_like(scene()), moved)


def test_a_change_of_light_is_not_a_cut():
    likeness = AppearanceModel(scene((60, 90, RED)), Segment.from_mask(disc(60, 90)))
    assert not likeness.rules_out(scene((61, 90, RED)) // 3, Segment.from_mask(disc(61, 90)))
