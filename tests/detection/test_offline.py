"""Best mode with the real detector and tracker, on generated lizards."""

import weakref
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest

import vcod
from vcod.datasets.synthetic.motion import Pose, handheld
from vcod.datasets.synthetic.scene import Body, Scene
from vcod.datasets.synthetic.silhouette import lizard
from vcod.datasets.synthetic.texture import gravel
from vcod.detection.offline import processor as offline
from vcod.detection.offline.hypothesis import Hypothesis
from vcod.masks import mask_iou
from vcod.tracking import Segmenter

SIZE, LENGTH, FPS = (270, 480), 150, 6


@pytest.fixture(scope="module")
def detector():
    return vcod.Detector(device="cpu")


def animal(object_id, start, velocity):
    skin = gravel(np.random.default_rng(1), (LENGTH, LENGTH), 4) * np.float32([0.8, 0.9, 0.7])
    heading = float(np.angle(velocity))
    return Body(
        skin, lambda t: lizard(LENGTH, 1.3 * t), lambda t: Pose(start + velocity * t, heading), object_id
    )


def film(frames, *bodies, seed=0, tint=(1, 1, 1)):
    ground = gravel(np.random.default_rng(seed), (330, 540), 6) * np.float32(tint)
    return list(Scene(SIZE, ground, lambda time: handheld(time, 1), bodies).film(frames / FPS, FPS))


def keys_found(detector, clip):
    """For each frame, every detected key with the true id that it covers, or 0 if it covers none well."""
    found = []
    for prediction, (_, truth) in zip(detector.stream(frame for frame, _ in clip), clip, strict=True):
        owners = prediction.ids
        found.append(
            {
                int(key): next((true for true in (1, 2) if mask_iou(owners == key, truth == true) > 0.5), 0)
                for key in np.unique(owners[owners > 0])
            }
        )
    return found


def test_two_look_alikes_that_pass_each_other_keep_their_own_keys(detector):
    found = keys_found(detector, film(8, animal(1, -0.2 - 0.09j, 0.3), animal(2, 0.2 + 0.09j, -0.3)))
    assert sorted(found[0].values()) == [1, 2]
    assert all(frame == found[0] for frame in found)


def test_a_late_entry_is_found_across_stretches_with_few_frames_held(detector, monkeypatch):
    monkeypatch.setattr(offline, "_STRETCH_FRAMES", 8)
    held, most_held = weakref.WeakSet(), []

    class Counted(offline.Evidence):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            held.add(self)
            most_held.append(len(held))

    monkeypatch.setattr(offline, "Evidence", Counted)
    clip = film(20, animal(1, -1.0, 0.35))
    found = keys_found(detector, clip)
    assert not any(found[:5])
    assert list(found[-1].values()) == [1]
    assert all(frame == found[-1] for frame in found[10:])
    assert max(most_held) <= 9


def test_nothing_is_drawn_on_an_occluder_and_the_key_survives_it(detector):
    slab = gravel(np.random.default_rng(5), (130, 220), 6)
    covering = Body(
        slab, lambda t: np.full(slab.shape[:2], 0.6 < t < 0.9), lambda t: Pose(0, 0), shaded=False
    )
    found = keys_found(detector, film(10, animal(1, -0.08, 0.1), covering))
    assert list(found[0].values()) == [1]
    assert found == [found[0]] * 4 + [{}] * 2 + [found[0]] * 4


def test_nothing_crosses_a_scene_cut(detector):
    clip = film(4, animal(1, 0, 0.2)) + film(3, seed=3, tint=(0.6, 0.9, 1.2))
    found = keys_found(detector, clip)
    assert [list(frame.values()) for frame in found] == [[1]] * 4 + [[]] * 3


def test_the_tracker_never_runs_on_empty_ground_under_a_moving_camera(detector, monkeypatch):
    monkeypatch.setattr(Segmenter, "follow", lambda *_: pytest.fail("the tracker was started"))
    assert not any(keys_found(detector, film(6, seed=4)))


def test_an_ignored_region_starts_no_hypothesis(tmp_path):
    clip = film(3, animal(1, -0.15j, 0.2), animal(2, 0.15j, -0.2))
    results = vcod.detect([frame.pixels for frame, _ in clip], tmp_path, ignore=[(0, 0, 480, 135)])
    for record, (_, truth) in zip(results.records(results.clips[0]), clip, strict=True):
        [found] = record.objects
        assert mask_iou(found.blob().mask(SIZE), truth == 2) > 0.5


@pytest.mark.parametrize(("fps", "steps"), [(1, 2), (6, 12), (24, 48)])
def test_an_object_is_lost_after_two_seconds_at_any_rate(fps, steps):
    def sighting(is_present):
        return SimpleNamespace(tracked=SimpleNamespace(is_present=is_present))

    frames = [Mock(start_seconds=number / fps, end_seconds=number / fps) for number in range(200)]
    examiner = Mock(examine=lambda *_: sighting(False))
    for ahead in (frames[101:], frames[99::-1]):
        hypothesis, follower = Hypothesis(1), Mock()
        hypothesis.add(frames[100], sighting(True))
        assert not all(hypothesis.extend(examiner, follower, [frame]) for frame in ahead)
        assert follower.step.call_count == steps
