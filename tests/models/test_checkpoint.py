import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file, save_file

from tests.networks import batch, cues_of, random_frame, save_tiny_backbone
from vcod.errors import VcodError
from vcod.models.checkpoint import WEIGHTS_FILE, open_checkpoint
from vcod.models.encoders.registry import PRESETS
from vcod.models.oscnet.network import OSCNet

FIXTURES = Path(__file__).parents[1] / "fixtures"


def test_saving_and_loading_keeps_the_answer(network, tmp_path):
    network.save(tmp_path / WEIGHTS_FILE)
    frame = random_frame(network, 0)
    inputs = batch(random_frame(network, 1), frame, cues_of(frame))
    torch.testing.assert_close(
        OSCNet.from_pretrained(tmp_path).predict(*inputs), network.predict(*inputs), atol=0, rtol=0
    )


def test_weights_of_format_2_answer_as_they_did():
    """The stored answer is from the code that trained them."""
    network = OSCNet.from_pretrained(FIXTURES / "weights-v2.safetensors")
    stored = load_file(FIXTURES / "weights-v2-answer.safetensors")
    maps, presence = network.predict(stored["previous"], stored["current"], stored["cues"])
    torch.testing.assert_close((maps[0], presence), (stored["logits"], stored["presence"]), atol=2e-3, rtol=0)


@pytest.mark.parametrize("name", ["small", "base"])
def test_the_shipped_weights_are_small_and_hold_no_backbone(name):
    path = open_checkpoint(name).path
    assert path.stat().st_size < 15e6
    assert all(name.endswith((".up", ".down")) for name in load_file(path) if name.startswith("encoder."))


def test_other_files_are_refused_by_name(tmp_path):
    (tmp_path / "model.pth").write_bytes(pickle.dumps({"weight": 1}))
    save_file({"weight": torch.ones(1)}, tmp_path / "foreign.safetensors")
    save_file({"weight": torch.ones(1)}, tmp_path / "future.safetensors", {"vcod_format": "99"})
    (tmp_path / "cut.safetensors").write_bytes(open_checkpoint("small").path.read_bytes()[:-100])
    for name, message in [
        ("model.pth", "not a weights file"),
        ("foreign.safetensors", "not a weights file"),
        ("cut.safetensors", "damaged"),
        ("future.safetensors", "needs a newer vcod"),
        ("absent", "no such weights.*small"),
    ]:
        with pytest.raises(VcodError, match=f"{name}.*{message}"):
            open_checkpoint(tmp_path / name)


def test_the_wrong_backbone_is_named(tmp_path):
    with pytest.raises(VcodError, match=r"needs config\.json"):
        OSCNet(PRESETS["small"], tmp_path)
    with pytest.raises(VcodError, match="holds a pvt_v2 model, but dinov2 is needed"):
        OSCNet(PRESETS["small"], save_tiny_backbone("paper", tmp_path / "pvt"))
    with pytest.raises(VcodError, match="does not fit the backbone"):
        OSCNet.from_pretrained("small", save_tiny_backbone("small", tmp_path / "narrow"))


def test_offline_with_nothing_cached_says_what_to_fetch(tmp_path):
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    script = "from vcod.models.hub import find_backbone; find_backbone('facebook/dinov2-small')"
    run = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert "hf download facebook/dinov2-small config.json model.safetensors" in run.stderr
