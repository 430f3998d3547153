import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.painted import RedPredictor, contents, detect_red, picture, walk
from vcod.datasets.synthetic.texture import gravel
from vcod.detection.ignoring import IgnoredRegions
from vcod.detection.repeats import static_spans
from vcod.masks import Box
from vcod.media.frame import Frame

GROUND = gravel(np.random.default_rng(0), (720, 1280), 6).clip(0, 255)


def frames_of(pictures):
    return [Frame(pixels, str(number), number) for number, pixels in enumerate(pictures)]


def examined(pictures, ignored=()):
    return [run.number for run in static_spans(map(IgnoredRegions(ignored).covered, frames_of(pictures)))]


def filmed(scene, seed, noise=3):
    return cv2.convertScaleAbs(scene + np.random.default_rng(seed).normal(0, noise, scene.shape).astype("f"))


def with_animal(x, side=16):
    """It is cut from the ground itself, and is about the smallest that the detector reports."""
    scene = GROUND.copy()
    scene[300 : 300 + side, x : x + side] = GROUND[:side, :side]
    return scene


def test_a_still_scene_is_examined_until_it_is_at_rest_and_then_every_five_seconds():
    pictures = [filmed(GROUND, seed) for seed in range(4)]
    assert examined(pictures * 10) == [0, 1, 31]


@pytest.mark.parametrize(("fps", "numbers"), [(1, [0, 1, 6, 11]), (30, [0, 1, 151, 301])])
def test_the_five_seconds_hold_at_any_rate(fps, numbers):
    frames = [Frame(picture(), str(number), number, number / fps) for number in range(12 * fps)]
    assert [run.number for run in static_spans(frames)] == numbers


@pytest.mark.parametrize("pixels_a_frame", [2, 20])
def test_every_frame_of_a_tiny_hidden_animal_s_walk_is_examined(pixels_a_frame):
    places = [100] * 4 + [100 + pixels_a_frame * step for step in range(1, 5)]
    assert examined([filmed(with_animal(x), seed) for seed, x in enumerate(places)]) == [0, 1, 4, 5, 6, 7]


def test_a_change_too_slow_to_see_between_frames_adds_up():
    assert len(examined([np.full((90, 160, 3), level, np.uint8) for level in range(28)])) > 3


def test_a_clock_in_an_ignored_region_is_no_change():
    pictures = [picture((4 * second, 0, 3, 8)) for second in range(6)]
    assert examined(pictures) == list(range(6))
    assert examined(pictures, ignored=[Box(0, 0, 160, 10)]) == [0, 1]


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 40)), min_size=1, max_size=4), st.data())
def test_every_frame_is_in_one_run_and_going_on_after_any_run_changes_nothing(stays, data):
    def outline(runs):
        return [[frame.number for frame in (run, *run.repeats)] for run in runs]

    frames = frames_of([walk(3)[place] for place, length in stays for _ in range(length)])
    runs = list(static_spans(frames))
    assert np.concatenate(outline(runs)).tolist() == list(range(len(frames)))
    last = data.draw(st.integers(0, len(runs) - 1))
    rest = static_spans(frames[runs[last].last_number + 1 :], after=runs[last])
    assert outline(rest) == outline(runs[last + 1 :])


def test_skipping_leaves_the_results_as_they_were(tmp_path):
    footage = np.stack([picture()] * 40 + walk(5) + walk(5)[-1:] * 40)
    skipping = RedPredictor(skips_repeats=True)
    detect_red(footage, tmp_path / "skipping", skipping)
    detect_red(footage, tmp_path / "all")
    assert skipping.seen == 10
    skipped, whole = (contents(tmp_path / name) for name in ("skipping", "all"))
    assert skipped.keys() == whole.keys()
    assert all(skipped[path] == whole[path] for path in whole if path.suffix in (".png", ".jsonl", ".csv"))
