"""Fast mode with the shipped weights."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.detection.observer import Observer
from vcod.detection.online import OnlineDetector
from vcod.detection.settings import Settings
from vcod.masks import mask_iou
from vcod.models.streaming import EagerRuntime


@pytest.fixture(scope="module")
def detector():
    return Settings(mode="fast", device="cpu").detector()


@pytest.fixture(scope="module")
def clip():
    return list(hidden_lizard(1, width=640, height=360, fps=6))[:3]


def masks(detector, frames, **options):
    return [prediction.probability > 127 for prediction in detector.predict(frames, **options)]


def test_the_tuned_path_agrees_with_eager_float32(detector, clip):
    eager = Observer(device="cpu")
    eager.runtime = EagerRuntime(eager.checkpoint.load(), "cpu")
    frames = [frame for frame, _ in clip]
    for tuned, exact, (_, truth) in zip(
        masks(detector, frames), masks(OnlineDetector(eager), frames), clip, strict=True
    ):
        assert mask_iou(tuned, exact) > 0.95
        assert mask_iou(tuned, truth) > 0.5


def test_stills_do_not_bear_on_each_other(detector, clip):
    first, second, _ = (frame for frame, _ in clip)
    together, alone = (
        list(detector.predict(frames, stills=True))[-1] for frames in ([first, second], [second])
    )
    assert together.starts_scene
    assert np.array_equal(together.probability, alone.probability)


def test_logos_time_stamps_and_black_bars_are_not_objects(detector, clip):
    def dressed(frame):
        pixels = cv2.copyMakeBorder(frame.pixels, 60, 60, 0, 0, cv2.BORDER_CONSTANT)
        cv2.putText(pixels, f"2021-05-03 04:12:{frame.number:02} 11C", (330, 410), 0, 0.6, (255, 255, 255), 2)
        cv2.circle(pixels, (40, 95), 18, (240, 200, 20), 5)
        cv2.putText(pixels, "WILD TV", (66, 103), 2, 0.7, (255, 255, 255), 2)
        return replace(frame, pixels=pixels)

    for mask in masks(detector, [dressed(frame) for frame, _ in clip]):
        assert mask.any()
        for dressing in (np.s_[:60], np.s_[420:], np.s_[70:120, 15:160], np.s_[392:415, 325:625]):
            assert not mask[dressing].any()
