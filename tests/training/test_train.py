import pytest
import torch
from safetensors.torch import load_file

import vcod
from vcod.models.checkpoint import open_checkpoint

QUICK = {"side": 96, "examples_per_picture": 2, "epochs": 2, "device": "cpu"}


@pytest.mark.parametrize("preset", ["small"], indirect=True)
def test_training_learns_and_its_weights_detect(discs, backbone, tmp_path):
    settings = QUICK | {
        "epochs": 6,
        "examples_per_picture": 4,
        "scenes": {"natural": 1},
        "decoder_learning_rate": 0.01,
    }
    result = vcod.train(discs, tmp_path / "run", backbone=backbone, **settings)
    assert result.validation_iou > 0.6
    assert result.history[-1]["loss"] < result.history[0]["loss"] / 2
    assert sorted(path.name for path in result.weights.parent.iterdir()) == [
        "run.json",
        "state.safetensors",
        "weights.safetensors",
    ]
    vcod.detect(discs / "test", tmp_path / "found", weights=tmp_path / "run")
    assert len(list((tmp_path / "found" / "test").glob("*.png"))) == 3


def test_an_interrupted_run_resumes_to_the_same_weights(discs, preset, backbone, tmp_path):
    def interrupt(task, done, total):
        if task.startswith("Epoch 2"):
            raise KeyboardInterrupt

    options = QUICK | {"preset": preset, "backbone": backbone}
    whole = vcod.train(discs, tmp_path / "whole", **options)
    with pytest.raises(KeyboardInterrupt):
        vcod.train(discs, tmp_path / "broken", progress=interrupt, **options)
    with pytest.raises(vcod.VcodError, match="already holds a training run"):
        vcod.train(discs, tmp_path / "broken", **options)
    with pytest.raises(vcod.VcodError, match="cannot resume with other recipe"):
        vcod.train(discs, tmp_path / "broken", resume=True, seed=1, **options)
    resumed = vcod.train(discs, tmp_path / "broken", resume=True, **options)
    assert resumed.history == whole.history
    states = [load_file(tmp_path / run / "state.safetensors") for run in ("whole", "broken")]
    torch.testing.assert_close(*states, atol=0, rtol=0)
    assert open_checkpoint(resumed.weights).architecture.backbone == str(backbone)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "huge"}, "unknown preset 'huge'"),
        ({"epochs": 0}, "epochs=0"),
        ({"epoch": 1}, "epoch=1"),
        ({"scenes": {"lunar": 1}}, "lunar"),
        ({"preset": "paper", "weights": "small"}, "of the preset small"),
    ],
)
def test_bad_settings_are_named_before_any_work(discs, tmp_path, options, message):
    with pytest.raises(vcod.VcodError, match=message):
        vcod.train(discs, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()
