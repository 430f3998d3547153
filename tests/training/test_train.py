import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import vcod
from vcod.masks import mask_iou
from vcod.models.checkpoint import open_checkpoint

QUICK = {
    "side": 96,
    "examples_per_picture": 2,
    "steps": 4,
    "batch_size": 4,
    "validations": 2,
    "device": "cpu",
}
SMALL_FRAMES = "[architecture]\nside = 96\nstill_side = 96\ndecoder_width = 32\n"
built_in = pytest.mark.parametrize("preset", ["small", "paper"], indirect=True)  # Known to other processes.
only_small = pytest.mark.parametrize("preset", ["small"], indirect=True)


@pytest.fixture
def config(tmp_path):
    path = tmp_path / "settings.toml"
    path.write_text(SMALL_FRAMES)
    return path


@only_small
def test_training_learns_and_fine_tuning_reports_before_and_after(discs, backbone, config, tmp_path):
    settings = QUICK | {"examples_per_picture": 4, "scenes": {"natural": 1}, "decoder_learning_rate": 0.01}
    first = vcod.train(discs, tmp_path / "first", backbone=backbone, config=config, **settings | {"steps": 1})
    assert first.comparison is None

    result = vcod.train(discs, tmp_path / "run", weights=tmp_path / "first", **settings | {"steps": 60})
    assert result.history[0]["step"] == 0
    assert result.comparison.after > max(0.6, result.comparison.before + 0.2)
    assert sorted(path.name for path in result.weights.parent.iterdir()) == [
        "config.toml",
        "state.safetensors",
        "summary.json",
        "tensorboard",
        "weights.safetensors",
    ]
    assert (
        len(json.loads((tmp_path / "run" / "summary.json").read_text())["held_out"])
        == result.comparison.frames
    )
    board = EventAccumulator(str(tmp_path / "run" / "tensorboard")).Reload()
    assert [event.step for event in board.Scalars("training/loss")] == list(range(1, 61))
    assert board.Tags()["images"]
    vcod.detect(discs / "test", tmp_path / "found", weights=tmp_path / "run")
    assert len(list((tmp_path / "found" / "test").glob("*.png"))) == 3

    # A ruinous rate must not hand back worse weights than it was given.
    ruined = vcod.train(
        discs, tmp_path / "ruined", weights=tmp_path / "run", **settings | {"decoder_learning_rate": 3}
    )
    assert ruined.history[-1]["validation_iou"] < ruined.history[0]["validation_iou"]
    assert (ruined.saved_step, ruined.comparison.after) == (0, ruined.comparison.before)
    torch.testing.assert_close(load_file(ruined.weights), load_file(result.weights), atol=0, rtol=0)


@only_small
@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_run_survives_an_interrupt_and_a_full_disk(discs, backbone, config, tmp_path):
    def interrupt(*_):
        raise KeyboardInterrupt

    run = partial(vcod.train, discs, tmp_path / "run", backbone=backbone, config=config, resume=True, **QUICK)
    with pytest.raises(KeyboardInterrupt):
        run(progress=interrupt, most_examples=4)
    (full := tmp_path / "run/.examples/validation/0-0.safetensors").parent.mkdir()
    full.symlink_to("/dev/full")
    with pytest.raises(vcod.VcodError, match=r"the disk is full.*--resume"):
        run(most_examples=4)
    full.unlink()
    assert run(most_examples=4).history[-1]["step"] == 4


def command(discs, preset, backbone, tmp_path, out, recipe):
    (settings := tmp_path / f"{out}.toml").write_text(f"{SMALL_FRAMES}[recipe]\nside = 96\n{recipe}")
    options = ["--out", tmp_path / out, "--preset", preset, "--backbone", backbone, "--config", settings]
    return ["-m", "vcod", "train", discs, *options, "--device", "cpu", "--most-examples", "24"]


ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


@built_in
def test_a_killed_run_resumes_to_the_same_weights(discs, preset, backbone, tmp_path):
    recipe = "steps = 24\nbatch_size = 4\nvalidations = 2\nsave_seconds = 0"
    whole, killed = (
        subprocess.Popen(
            [sys.executable, *command(discs, preset, backbone, tmp_path, out, recipe)], env=ONE_THREAD
        )
        for out in ("whole", "killed")
    )
    while not (tmp_path / "killed" / "state.safetensors").exists():
        assert killed.poll() is None
        time.sleep(0.005)
    time.sleep(0.1)
    killed.kill()
    assert killed.wait() != 0
    assert not (tmp_path / "killed" / "summary.json").exists()

    with pytest.raises(vcod.VcodError, match="already holds a training run"):
        vcod.train(discs, tmp_path / "killed")
    with pytest.raises(vcod.VcodError, match="cannot resume with other seed"):
        vcod.train(discs, tmp_path / "killed", resume=True, seed=1)
    resume = [
        sys.executable,
        "-m",
        "vcod",
        "train",
        discs,
        "--out",
        tmp_path / "killed",
        "--resume",
        "--device",
        "cpu",
    ]
    subprocess.run(resume, env=ONE_THREAD, check=True)
    assert whole.wait() == 0
    for name in ("state.safetensors", "weights.safetensors"):
        torch.testing.assert_close(
            *(load_file(tmp_path / run / name) for run in ("whole", "killed")), atol=0, rtol=0
        )
    assert len({(tmp_path / run / "summary.json").read_text() for run in ("whole", "killed")}) == 1
    assert open_checkpoint(tmp_path / "killed").architecture.backbone == str(backbone)


@built_in
def test_two_processes_or_accumulation_give_the_update_of_one(discs, preset, backbone, tmp_path):
    recipe = (
        'steps = 2\nbatch_size = 4\nvalidations = 1\nprecision = "fp32"\nmuon = false\ndecoder_share = 0.5'
    )
    launcher = [
        "-m",
        "torch.distributed.run",
        "--standalone",
        "--local-addr",
        "127.0.0.1",
        "--nproc-per-node",
        "2",
    ]
    arguments = command(discs, preset, backbone, tmp_path, "two", recipe)
    said = subprocess.run([sys.executable, *launcher, *arguments], env=ONE_THREAD, capture_output=True)
    assert said.returncode == 0, said.stderr
    assert [said.stderr.count(line) for line in (b"as test data", b"Training on", b"Saved")] == [1, 1, 1]
    saved = tmp_path / "two" / "config.toml"
    for out, settings in (("one", {}), ("pieces", {"accumulation": 2}), ("half", {"batch_size": 2})):
        vcod.train(discs, tmp_path / out, config=saved, device="cpu", **settings)

    def update(run):
        """The squared gradients that Adam keeps, and the weights."""
        state = load_file(tmp_path / run / "state.safetensors")
        return [
            torch.cat([state[name].flatten() for name in sorted(state) if part in name])
            for part in ("/exp_avg_sq", "network/")
        ]

    def gap(run):
        return max(
            (ours - theirs).norm() / theirs.norm()
            for ours, theirs in zip(update(run), update("one"), strict=True)
        )

    assert max(gap("two"), gap("pieces")) < 1e-3
    assert gap("half") > 0.05


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"preset": "huge"}, "unknown preset 'huge'"),
        ({"epochs": 0}, "epochs=0"),
        ({"epoch": 1}, "epoch=1: there is no such setting"),
        ({"scenes": {"lunar": 1}}, "lunar"),
        ({"preset": "paper", "weights": "small"}, "not of the preset paper"),
        ({"preset": "base", "weights": "small"}, "not of the preset base"),
        ({"accumulation": 3}, "batch_size=8 must be a multiple"),
        ({"dataset_weights": [1, 2]}, "2 values, for 1 data sets"),
    ],
)
def test_bad_settings_are_named_before_any_work(discs, tmp_path, options, message):
    with pytest.raises(vcod.VcodError, match=message):
        vcod.train(discs, tmp_path / "run", **options)
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("preset", ["conv"], indirect=True)
def test_a_registered_encoder_trains_by_its_own_recipe_and_then_detects(
    discs, preset, backbone, config, tmp_path
):
    options = {"preset": preset, "backbone": backbone, "config": config, "device": "cpu"}
    result = vcod.train(discs, tmp_path / "run", steps=80, learning_rate=0.01, **options)
    assert "muon = false" in (tmp_path / "run/config.toml").read_text()
    _, sample = next(vcod.open_dataset(discs / "test").samples())
    found = vcod.Detector("fast", result.weights, device="cpu")(sample.image)
    assert mask_iou(found.ids[0] > 0, sample.read_mask()) > 0.6
