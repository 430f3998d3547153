"""`Detector` with a model of one's own, which sees whatever is red."""

import io
import weakref

import numpy as np
import pytest
import torch
from PIL import Image

import vcod
from tests.painted import picture, save_folder, save_video, walk

FRAMES = np.stack([picture(), *walk(3)])
TENSOR = torch.from_numpy(FRAMES).permute(0, 3, 1, 2)


def red(previous, current):
    return 40 * current[:, :1] - 20


@pytest.fixture(scope="module")
def detector():
    return vcod.Detector("fast", model=red)


def one_buffer():
    buffer = np.empty_like(FRAMES[0])
    for pixels in FRAMES:
        buffer[:] = pixels
        yield buffer


@pytest.mark.parametrize(
    "video",
    [
        lambda _: FRAMES,
        lambda _: TENSOR,
        lambda _: (TENSOR / 255).requires_grad_(),
        lambda _: list(map(Image.fromarray, FRAMES)),
        lambda _: one_buffer(),
        lambda folder: str(save_folder(folder / "frames", FRAMES)),
    ],
    ids=["array", "uint8 tensor", "float tensor", "PIL", "generator", "folder"],
)
def test_every_form_of_a_clip_gives_the_same_objects(detector, tmp_path, video):
    found = detector(video(tmp_path))
    assert (found.probabilities.shape, found.probabilities.dtype) == ((4, 96, 160), np.float32)
    assert np.array_equal(found.ids, FRAMES[..., 0] > 0)
    assert found[0].objects == []
    [one] = found[1].objects
    assert (one.id, one.box, one.confidence, one.category) == (1, (10, 30, 24, 16), 1, None)
    assert np.array_equal(one.mask, FRAMES[1, ..., 0] > 0)


def test_a_video_is_sampled_and_the_command_writes_what_the_detector_returns(detector, tmp_path):
    video = save_video(tmp_path / "a.mp4", walk(8), fps=12)
    found = detector(video)
    assert [one.frame.number for one in found] == [0, 2, 4, 6]
    assert list(tmp_path.iterdir()) == [video]
    results = vcod.detect(video, tmp_path / "out", detector=detector)
    assert [len(clip.events) for clip in results.clips] == [1]
    written = [np.asarray(Image.open(path)) for path in sorted((tmp_path / "out/a").iterdir())]
    assert np.array_equal(written, np.rint(255 * found.probabilities))


def test_a_model_s_results_are_never_taken_for_another_s(tmp_path):
    for model, events in ((red, 1), (lambda previous, current: current[:, :1] - 9, 0)):
        [clip] = vcod.detect(TENSOR, tmp_path, mode="pairs", model=model).clips
        assert len(clip.events) == events


def test_a_module_sees_the_frame_before_at_its_own_size_and_is_left_as_it_was():
    seen = []

    class Watcher(torch.nn.BatchNorm2d):
        def forward(self, previous, current):
            seen.append((previous, current))
            return super().forward(red(previous, current))

    found = vcod.Detector("pairs", model=(model := Watcher(1)), size=(48, 80))(FRAMES[1:])
    assert np.array_equal(found.ids, FRAMES[1:, ..., 0] > 0)
    assert seen[0][1].shape == (1, 3, 48, 80)
    assert torch.equal(seen[0][0], seen[0][1]) and torch.equal(seen[1][0], seen[0][1])
    assert model.training and model.num_batches_tracked == 0


def test_a_stream_holds_few_frames(detector):
    alive, counts = weakref.WeakSet(), []
    for found in detector.stream(pixels for _ in range(10) for pixels in walk(10)):
        alive.add(found)
        counts.append(len(alive))
    assert (len(counts), max(counts) < 4) == (100, True)


def test_results_show_as_pictures(detector, tmp_path):
    found = detector(FRAMES)
    shown = [found, found[1], found[:1], vcod.detect(FRAMES, tmp_path, detector=detector)]
    assert [Image.open(io.BytesIO(one._repr_png_())).width for one in shown] == [3 * 162, 162, 162, 162]
    assert repr(found) == "Detections(1 object in 4 frames)"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda _: vcod.Detector("quick"), "'best', 'fast' or 'pairs'"),
        (lambda _: vcod.Detector(weights=torch.nn.ReLU()), "a module goes in model="),
        (lambda _: vcod.Detector(model="small"), "a module or a function"),
        (lambda _: vcod.Detector(model=red, size="big"), "number of pixels, or"),
        (lambda _: vcod.Detector(size=352), "for your own model"),
        (lambda _: vcod.Detector(tracker=red), "one of tiny, small"),
        (lambda _: vcod.Detector(ignore=(0, 0, 9, 9)), "a list of"),
        (lambda _: vcod.Detector(model=lambda _, now: now)(FRAMES), r"\(N, 1, H, W\).*\(1, 3, 96, 160\)"),
        (lambda _: vcod.detect(FRAMES, "out", detector=red), "a network goes in model="),
        (lambda detector: vcod.detect(FRAMES, "out", detector=detector, mode="best"), "its own mode"),
        (lambda detector: vcod.detect(7, "out", detector=detector), "a path, an array"),
        (lambda detector: detector(FRAMES / 255), r"uint8 RGB array.*not float64 shaped \(96, 160, 3\)"),
        (lambda detector: detector(TENSOR.float()), "not floats from 0 to 70"),
        (lambda detector: detector(TENSOR.permute(0, 2, 3, 1)), r"tensor \(3, height, width\)"),
        (lambda detector: detector([]), "no frames"),
        (lambda detector: detector("absent.mp4"), "No such file"),
        (lambda detector: detector(FRAMES, fps="6"), "'all', or above 0"),
        (lambda detector: detector([FRAMES[0], FRAMES[0, :50]]).ids, "one size"),
    ],
)
def test_a_wrong_argument_is_told_what_is_accepted(detector, call, message):
    with pytest.raises(vcod.VcodError, match=message):
        call(detector)
