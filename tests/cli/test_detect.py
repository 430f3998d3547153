"""The commands, with the shipped weights."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from tests.painted import save_video, walk
from vcod.cli.main import app
from vcod.datasets.synthetic.demo import hidden_lizard


def vcod(*arguments, folder):
    command = [Path(sys.executable).with_name("vcod"), *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_demo_finds_its_lizard_and_says_where_the_report_is(tmp_path):
    run = vcod("demo", folder=tmp_path)
    assert (run.returncode, run.stdout) == (0, ""), run.stderr
    assert str(Path("vcod-demo", "index.html")) in run.stderr
    ious = []
    for frame, truth in hidden_lizard():
        if frame.number % 4 == 0:
            found = np.asarray(Image.open(tmp_path / f"vcod-demo/vcod-lizard/{frame.name}.png")) >= 128
            ious.append((found & truth).sum() / (found | truth).sum())
    assert np.mean(ious) > 0.5


def test_a_bad_file_is_named_in_one_line_and_fails_the_command_after_the_rest_is_done(tmp_path):
    (tmp_path / "bad.mp4").write_text("not a video")
    save_video(tmp_path / "good.mp4", walk(2), fps=12)
    run = vcod("detect", ".", "--out", "out", "--fps", "all", "--ignore", "0,0,160,96", folder=tmp_path)
    assert run.returncode == 1
    assert sum("bad.mp4" in line for line in run.stderr.splitlines()) == 1
    assert [np.asarray(Image.open(path)).max() for path in (tmp_path / "out/good").iterdir()] == [0, 0]


@pytest.mark.parametrize(("option", "value"), [("--fps", "fast"), ("--ignore", "1,2,3"), ("--mode", "slow")])
def test_a_malformed_option_is_shown(option, value):
    result = CliRunner().invoke(app, ["detect", "a.mp4", "--out", "out", option, value])
    assert result.exit_code == 2
    assert value in result.output
