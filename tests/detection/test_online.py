"""Fast mode with the shipped weights."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from PIL import Image

import vcod
from tests.painted import contents
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.detection.frame_output import FrameOutput
from vcod.detection.online.processor import OnlineProcessor
from vcod.detection.postprocess.blobs import find_blobs
from vcod.masks import mask_iou
from vcod.media.frame import Frame
from vcod.media.video import VideoSource
from vcod.runtime.eager import EagerRuntime


@pytest.fixture(scope="module")
def detector():
    return vcod.Detector("fast", device="cpu")


@pytest.fixture(scope="module")
def clip():
    return list(hidden_lizard(1, width=640, height=360, fps=6))[:3]


def masks(detector, frames, **options):
    return detector(frames, **options).probabilities > 0.5


def test_the_tuned_path_agrees_with_eager_float32(detector, clip):
    eager = vcod.Detector("fast", device="cpu")
    eager.predictor.runtime = EagerRuntime(vcod.OSCNet.from_pretrained(), "cpu")
    frames = [frame for frame, _ in clip]
    for tuned, exact, (_, truth) in zip(masks(detector, frames), masks(eager, frames), clip, strict=True):
        assert mask_iou(tuned, exact) > 0.95
        assert mask_iou(tuned, truth) > 0.5


def test_the_module_gives_the_masks_of_pairs_mode(clip):
    frames = [frame for frame, _ in clip]
    video = torch.from_numpy(np.stack([frame.pixels for frame in frames])).permute(0, 3, 1, 2) / 255
    with torch.no_grad():
        logits = vcod.OSCNet.from_pretrained("small")(video[[0, 0, 1]], video)
    for ours, theirs in zip(
        logits[:, 0].numpy() > 0, masks(vcod.Detector("pairs", exact=True), frames), strict=True
    ):
        assert mask_iou(ours, theirs) > 0.98


def test_stills_do_not_bear_on_each_other(detector, clip):
    first, second, _ = (frame for frame, _ in clip)
    together, alone = (detector(frames, stills=True)[-1] for frames in ([first, second], [second]))
    assert together.starts_scene
    assert np.array_equal(together.levels, alone.levels)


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


def test_what_an_ignored_region_holds_plays_no_part(clip, tmp_path):
    def with_logo(pixels):
        return cv2.circle(pixels.copy(), (570, 50), 35, (200, 40, 30), -1)

    plain = [frame.pixels for frame, _ in clip]
    for name, frames in (("plain", plain), ("logo", list(map(with_logo, plain)))):
        results = vcod.detect(frames, tmp_path / name, mode="fast", ignore=[(520, 0, 120, 100)])
        assert results.clips[0].events[0].frames_seen == 3
    assert contents(tmp_path / "logo/array") == contents(tmp_path / "plain/array")
    shown = next(VideoSource(tmp_path / "logo/array.overlay.mp4").frames()).pixels
    np.testing.assert_allclose(shown[50, 570].astype(int), (200, 40, 30), atol=20)


def test_a_faint_blob_beside_a_sure_one_leaves_nothing_at_any_threshold():
    y, x = np.mgrid[:40, :80]
    sure, faint = 9 - np.hypot(x - 15, y - 20), 1.5 - np.hypot(x - 60, y - 20) / 4
    frame = Frame(np.zeros((160, 320, 3), np.uint8), "a", 0)
    seen = FrameOutput(frame, np.maximum(sure, faint).astype(np.float32), 9, np.zeros((80, 160, 8), np.uint8))
    [prediction] = OnlineProcessor(None).add(seen)
    assert [len(find_blobs(prediction.probability, threshold)) for threshold in (0.05, 0.3, 0.5)] == [1, 1, 1]


@pytest.mark.parametrize(
    "stored",
    [
        lambda grey: grey.astype(np.uint16) * 16,
        lambda grey: 29_000 + grey.astype(np.uint16) * 2,
        lambda grey: grey.astype(np.float32) / 20 - 4,
    ],
    ids=["12 bits", "centikelvin", "celsius"],
)
def test_a_deep_picture_gives_the_find_of_its_8_bit_twin(clip, tmp_path, stored):
    grey = cv2.cvtColor(clip[0][0].pixels, cv2.COLOR_RGB2GRAY)
    for name, values in (("plain", grey), ("deep", stored(grey))):
        Image.fromarray(values).save(tmp_path / f"{name}.tif")
    results = vcod.detect(sorted(tmp_path.iterdir()), tmp_path / "out", mode="fast")
    deep, plain = (next(results.records(one)).objects[0].blob().mask(grey.shape) for one in results.clips)
    assert mask_iou(deep, plain) > 0.85
