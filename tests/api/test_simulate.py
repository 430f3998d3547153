import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import vcod
from tests.annotation.following import Copier, numbered_frames
from tests.painted import save_folder
from tests.project.building import NOTHING, block
from vcod.cli.main import app
from vcod.errors import VcodError
from vcod.masks import read_mask, write_instances


def save_clips(folder, **clips):
    for name, masks in clips.items():
        save_folder(folder / name / "Imgs", numbered_frames(len(masks)))
        for number, mask in enumerate(masks):
            write_instances(folder / name / "GT" / f"{number:03d}.png", mask.astype(np.uint8))
    return folder


@pytest.fixture
def clips(tmp_path):
    return save_clips(tmp_path / "set", still=[block(0)] * 19, moving=[block(left) for left in range(8)])


def test_the_command_writes_figures_that_eval_confirms(clips, tmp_path, monkeypatch):
    monkeypatch.setattr("vcod.api.simulate.Segmenter", lambda device: Copier(confidence=lambda frame: 0.5))
    arguments = ["simulate", clips, "--json", tmp_path / "figures.json", "--out", tmp_path / "out"]
    assert CliRunner().invoke(app, list(map(str, arguments))).exit_code == 0
    figures = json.loads((tmp_path / "figures.json").read_text())["schedules"]
    assert {name: found["drawn"] for name, found in figures.items()} == {"paper": 6, "guided": 4, "even": 4}
    assert figures["paper"]["clips"]["moving"]["drawn_frames"] == ["000", "006"]
    # The best candidate is 1, 2, 3, 2, 1 and 1 pixels off, which on the third frame is the OR.
    moving = (2 + 3 * 5 / 7 + 2 * 4 / 8 + 6 / 12) / 8
    assert figures["paper"]["iou"] == pytest.approx((1 + moving) / 2)
    vcod.evaluate(clips, [tmp_path / "out" / name for name in figures], json=tmp_path / "scores.json")
    scores = json.loads((tmp_path / "scores.json").read_text())["methods"]
    assert all(scores[n]["overall"]["iou"] == pytest.approx(figures[n]["iou"]) for n in figures)
    assert "Masks drawn" in (tmp_path / "out" / "quality.svg").read_text()


def test_no_schedule_sees_the_truth_of_frames_that_it_did_not_ask_for(tmp_path):
    def asked(name, masks):
        tracker = Copier(confidence=lambda frame: frame % 5 / 5)
        found = vcod.simulate(save_clips(tmp_path / name, clip=masks), tracker=tracker).schedules
        return {schedule: outcome.clips["clip"].drawn_frames for schedule, outcome in found.items()}

    first = asked("first", [block(0)] * 20)
    seen = {int(name) for names in first.values() for name in names}
    assert asked("second", [block(0) if number in seen else block(20) for number in range(20)]) == first


def test_objects_that_come_late_are_found_and_a_frame_counts_once(tmp_path):
    masks = [NOTHING] * 6 + [5 * block(0)] * 6 + [5 * block(0) + 2 * block(12)] * 2
    folder = save_clips(tmp_path / "set", clip=masks)
    [paper] = vcod.simulate(
        folder, schedules=["paper"], tracker=Copier(), out=tmp_path / "out"
    ).schedules.values()
    assert (paper.drawn, paper.iou) == (3, 1) and paper.preselected_iou < 1
    assert (read_mask(tmp_path / "out" / "paper" / "clip" / "013.png") == (masks[-1] > 0)).all()


def test_a_damaged_clip_is_reported_and_left_out(clips):
    (clips / "still" / "GT" / "003.png").write_bytes(b"")
    found = vcod.simulate(clips, schedules=["even"], tracker=Copier())
    assert "003.png" in found.failures[0].message and list(found.schedules["even"].clips) == ["moving"]


def test_nothing_of_the_users_is_overwritten(clips, tmp_path):
    (tmp_path / "mine" / "paper").mkdir(parents=True)
    for options in ({"out": clips / "out"}, {"out": tmp_path / "mine"}, {"json": clips / "still/GT/000.png"}):
        with pytest.raises(VcodError, match="choose another"):
            vcod.simulate(clips, tracker=Copier(), **options)
    with pytest.raises(VcodError, match="choose schedules from"):
        vcod.simulate(clips, schedules=["fast"])


def test_version_1_figures_are_known_as_ours_and_keep_their_keys(clips, tmp_path):
    fixture, out = Path(__file__).with_name("simulation-v1.json"), tmp_path / "out"
    (out / "paper").mkdir(parents=True)
    shutil.copy(fixture, out / "simulation.json")
    vcod.simulate(clips, schedules=["paper"], tracker=Copier(), out=out)
    old, new = (
        json.loads(path.read_text())["schedules"]["paper"] for path in (fixture, out / "simulation.json")
    )
    assert old.keys() <= new.keys() and old["clips"]["still"].items() <= new["clips"]["still"].items()
