"""Fast mode on an object that only its motion shows, with the shipped weights."""

import logging
from dataclasses import replace

import cv2
import numpy as np
import pytest

import vcod
from tests.painted import contents
from vcod.datasets.synthetic.texture import gravel
from vcod.detection import pipeline
from vcod.masks import mask_iou
from vcod.media.frame import Frame

WALKS, RESTS = slice(1, 6), slice(7, 10)


def film(places):
    """A patch of gravel on gravel, under a panning camera. At a place of None it has gone."""
    rng = np.random.default_rng(0)
    ground, skin = gravel(rng, (240, 400), 4), gravel(rng, (240, 400), 4)
    body = cv2.ellipse(np.zeros((240, 400), np.uint8), (150, 120), (34, 22), 20, 0, 360, 1, -1) > 0
    for number, place in enumerate(places):
        mask = np.roll(body, place or 0, 1) & (place is not None)
        picture = (
            np.where(mask[..., None], np.roll(skin, place or 0, 1), ground).clip(0, 255).astype(np.uint8)
        )
        view = np.s_[:, 3 * number : 3 * number + 320]
        yield Frame(picture[view].copy(), str(number), number), mask[view]


@pytest.fixture(scope="module")
def footage():
    return list(film([0, 6, 12, 18, 24, 30, 30, 30, 30, 30, None, None, None]))


@pytest.fixture(scope="module")
def detector():
    return vcod.Detector("fast", device="cpu")


def test_an_object_is_kept_at_rest_and_let_go_when_it_leaves(detector, footage):
    frames = [frame for frame, _ in footage]
    alone, fast = (
        one(frames).probabilities > 0.5 for one in (vcod.Detector("pairs", device="cpu"), detector)
    )
    alone_ious, fast_ious = (
        [mask_iou(*pair) for pair in zip(run, (mask for _, mask in footage), strict=True)]
        for run in (alone, fast)
    )
    assert min(alone_ious[WALKS]) > 0.65
    assert max(alone_ious[RESTS]) < 0.2
    assert min(fast_ious[RESTS]) > 0.65
    assert not fast[-1].any()


def test_a_rest_ends_after_thirty_seconds_however_few_frames_are_examined(detector, footage):
    times = [*np.arange(8) / 6, 29, 40]
    frames = [replace(frame, time_seconds=time) for (frame, _), time in zip(footage, times, strict=False)]
    *_, at_29, at_40 = (one.levels > 127 for one in detector(frames))
    assert mask_iou(at_29, footage[8][1]) > 0.65
    assert mask_iou(at_40, footage[9][1]) < 0.2


def test_one_stir_is_not_remembered(detector):
    frames = [frame for frame, _ in film([0, 6, 6, 6])]
    found = [(one.levels > 127).any() for one in detector(frames)]
    assert found[1:] == [True, False, False]


def test_a_run_broken_during_a_rest_resumes_to_the_same_masks(footage, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(pipeline, "_FRAMES_BETWEEN_PAUSES", RESTS.start)
    caplog.set_level(logging.INFO, "vcod")
    (tmp_path / "clip").mkdir()
    for frame, _ in footage:
        cv2.imwrite(str(tmp_path / "clip" / f"{frame.number:03}.png"), frame.pixels[..., ::-1])

    def interrupt(task, done, total):
        if done == RESTS.start + 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vcod.detect(tmp_path / "clip", tmp_path / "broken", mode="fast", progress=interrupt)
    for out in ("broken", "whole"):
        vcod.detect(tmp_path / "clip", tmp_path / out, mode="fast")
    assert f"going on after {RESTS.start} frames" in caplog.text
    assert contents(tmp_path / "broken") == contents(tmp_path / "whole")
