from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from tests.painted import save_folder
from tests.tracking.scenes import RED, SIZE, disc, iou, scene
from vcod.cli.main import app
from vcod.cli.track import parse_mark
from vcod.errors import VcodError
from vcod.masks import read_instances


def test_a_box_and_a_point_on_the_last_frame_reach_the_first(tmp_path):
    folder = save_folder(tmp_path / "walk", [scene((x, 90, RED)) for x in (60, 66)])
    marks = ["--box", "4:1=50,74,33,33", "--point", "4:1=95,90,neg"]
    result = CliRunner().invoke(
        app, ["track", str(folder), "--out", str(tmp_path / "out"), f"--size={SIZE}", *marks]
    )
    assert (result.exit_code, result.stdout) == (0, "")
    assert iou(read_instances(tmp_path / "out" / "walk" / "000.png") == 4, disc(60, 90)) > 0.85


def test_marks_are_parsed():
    mask, point = parse_mark("mask", "00015=C:/a=b,c.png"), parse_mark("point", "2:3=1.5, 4, neg")
    assert (mask.id, mask.frame, mask.mask) == (None, 15, Path("C:/a=b,c.png"))
    assert (point.id, point.frame, point.point, point.negative) == (2, 3, (1.5, 4), True)
    with pytest.raises(VcodError, match="from 1 to 254, not 0"):
        parse_mark("box", "0:0=1,2,3,4")


@pytest.mark.parametrize("text", ["1,2,3,4", "-1=1,2,3,4", "a:0=1,2,3,4", "0=1,2,3", "0=1,2,3,4,neg", "0="])
def test_a_malformed_mark_shows_the_right_form(text):
    with pytest.raises(typer.BadParameter, match="F=x,y,w,h"):
        parse_mark("box", text)
