import re
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import vcod
from tests.networks import batch
from vcod.media.resizing import resize
from vcod.media.writer import VideoWriter
from vcod.models.checkpoint import open_checkpoint
from vcod.models.encoders.registry import PRESETS
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import pair_cues, still_cues, thumbnail
from vcod.motion.flow import estimate_motion
from vcod.runtime.export import resizing
from vcod.runtime.export.onnx_file import licence_of
from vcod.runtime.export.video import VideoDetector

MANUAL = Path(__file__).parents[3] / "docs" / "export.md"
only_small = pytest.mark.parametrize("preset", ["small"], indirect=True)


def footage(shape, seed=0, count=2):
    """Textured ground, across which a patch of it moves."""
    rng = np.random.default_rng(seed)
    ground = cv2.resize(rng.integers(0, 256, (12, 12, 3), np.uint8), shape[::-1])
    ground = cv2.add(ground, rng.integers(0, 30, ground.shape, np.uint8))
    frames, side = [ground.copy() for _ in range(count)], min(shape) // 3
    for number, frame in enumerate(frames):
        frame[side : 2 * side, side + 3 * number : 2 * side + 3 * number] = ground[:side, :side]
    return frames


def eager(network, frame, previous=None):
    """The probability and the presence."""
    size = network.architecture.input_size(*frame.shape[:2], still=previous is None)
    pixels = [resize(one, size) for one in (frame if previous is None else previous, frame)]
    before, now = (thumbnail(one, 14) for one in pixels)
    cues = still_cues(now) if previous is None else pair_cues(before, now, estimate_motion(before, now))
    with torch.no_grad():
        maps, presence = network.predict(*batch(*pixels, cues))
    logits = cv2.resize(maps[0][0, 0].minimum(3 * presence).numpy(), None, fx=2, fy=2)
    return cv2.resize(1 / (1 + np.exp(-logits)), frame.shape[1::-1]), presence.sigmoid().item()


def gap(first, second):
    return np.abs(first - second).mean()


@pytest.mark.parametrize("shape", [(60, 100), (431, 257)], ids=["enlarged", "shrunk"])
def test_a_still_and_a_pair_equal_the_eager_network(weights, exported, shape):
    network, (previous, frame) = OSCNet.from_pretrained(weights), footage(shape)
    still, presence, _ = onnxruntime.InferenceSession(exported.model).run(None, {"frame": frame})
    expected, expected_presence = eager(network, frame)
    assert still.shape == shape
    assert gap(still, expected) < 0.02 * expected.std()
    assert presence == pytest.approx(expected_presence, abs=1e-3)

    detect = VideoDetector(exported.model)
    _, pair = map(detect, (previous, frame))
    detect.reset()
    expected, _ = eager(network, frame, previous)
    assert gap(pair, expected) < 0.1 * gap(detect(frame), expected)


@only_small
def test_video_equals_the_pairs_mode_across_a_cut(weights, exported, tmp_path):
    frames = [*footage((180, 320), 0, 3), *footage((180, 320), 1, 2)]
    (tmp_path / "clip").mkdir()
    for number, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / "clip" / f"{number}.png"), frame[..., ::-1])
    vcod.detect(tmp_path / "clip", tmp_path / "found", mode="pairs", weights=weights, device="cpu")
    ours = list(map(VideoDetector(exported.model), frames))
    for number, probability in enumerate(ours):
        theirs = cv2.imread(str(tmp_path / "found" / "clip" / f"{number}.png"), cv2.IMREAD_GRAYSCALE)
        assert gap(255 * probability, theirs) < 1.5
    assert np.array_equal(ours[3], VideoDetector(exported.model)(frames[3]))


@given(st.sampled_from(list(PRESETS.values())), st.integers(1, 9000), st.integers(1, 9000))
def test_the_graph_chooses_the_size_that_detection_does(architecture, height, width):
    cells = resizing.input_cells(height, width, torch.tensor(architecture.side), architecture.stride)
    assert tuple(architecture.stride * count for count in cells) == architecture.input_size(height, width)


@given(st.integers(8, 200), st.integers(8, 200), st.floats(0.15, 3))
def test_the_graph_resizes_as_opencv_does(height, width, scale):
    pixels = np.random.default_rng(0).integers(0, 256, (height, width, 3), np.uint8)
    size = round(height * scale), round(width * scale)
    resized = resizing.resize(torch.from_numpy(pixels), size)
    assert np.abs(resized.numpy() - resize(pixels, size)).max() <= 1


def test_the_file_is_valid_and_describes_itself(exported, backbone):
    onnx.checker.check_model(exported.model, full_check=True)
    assert sorted(path.name for path in exported.model.parent.iterdir()) == ["model.onnx", "oscnet_video.py"]
    session = onnxruntime.InferenceSession(exported.model)
    assert [(one.name, one.shape) for one in session.get_inputs()] == [("frame", ["height", "width", 3])]
    metadata = session.get_modelmeta().custom_metadata_map
    assert "RGB" in metadata["input.frame"]
    assert "non-commercial research only, if" in metadata["licence"]
    assert "non-commercial research only, like" in licence_of(open_checkpoint("small"))
    for folder in (backbone, Path(vcod.__file__).parent):
        assert bytes(folder) not in exported.model.read_bytes()


@only_small
def test_the_manuals_examples_run_without_vcod(exported, tmp_path):
    for path in (exported.model, exported.script):
        (tmp_path / path.name).write_bytes(path.read_bytes())
    frames = footage((96, 160), count=5)
    cv2.imwrite(str(tmp_path / "photo.jpg"), frames[0])
    with VideoWriter(tmp_path / "clip.mp4", 24) as writer:
        for frame in frames:
            writer.write(frame)
    barred = "import sys; sys.modules.update(dict.fromkeys(['vcod', 'torch', 'onnx', 'pydantic']))\n"
    for example in re.findall(r"```python\n(.*?)```", MANUAL.read_text("utf-8"), re.DOTALL):
        subprocess.run([sys.executable, "-c", barred + example], cwd=tmp_path, check=True)
    masks = {path.name: cv2.imread(str(path)).shape[:2] for path in tmp_path.glob("*.png")}
    assert masks == dict.fromkeys(["photo-mask.png", "clip-00000.png", "clip-00004.png"], (96, 160))


def test_other_files_are_left_alone(tmp_path):
    (tmp_path / "weights.safetensors").write_text("mine")
    with pytest.raises(vcod.VcodError, match=r"ends in \.onnx"):
        vcod.export(tmp_path / "weights.safetensors")
    (tmp_path / "model.onnx").write_text("mine")
    with pytest.raises(vcod.VcodError, match="a backbone folder needs"):
        vcod.export(tmp_path / "model.onnx", backbone=tmp_path)
    (tmp_path / "oscnet_video.py").write_text("mine")
    with pytest.raises(vcod.VcodError, match=r"oscnet_video\.py would be replaced"):
        vcod.export(tmp_path / "model.onnx")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"] * 3


@pytest.mark.parametrize("preset", ["conv"], indirect=True)
def test_a_folder_that_cannot_be_written_to_is_named(weights, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(vcod.VcodError, match=r"cannot write to the folder .*notes"):
        vcod.export(tmp_path / "notes" / "model.onnx", weights=weights)
