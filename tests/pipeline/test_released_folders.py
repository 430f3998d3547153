"""The fixtures were written for a video of two frames of `walk`. Never make them again."""

import hashlib
import json
import os
import shutil
from pathlib import Path

import pytest

from tests.painted import RedPredictor, contents, detect_red, save_video, walk
from vcod.errors import VcodError
from vcod.files import digest_of, stamps_of
from vcod.models.checkpoint import open_checkpoint

FIXTURES = Path(__file__).parents[1] / "fixtures"


def released(version, tmp_path):
    return shutil.copytree(FIXTURES / f"results-v{version}", tmp_path / "out")


def clip_files(out):
    return {path: content for path, content in contents(out).items() if path.parts[0].startswith("walk")}


@pytest.mark.parametrize("version", [1, 2])
def test_a_released_folder_is_extended_whole(tmp_path, version):
    before = clip_files(out := released(version, tmp_path))
    results = detect_red(save_video(tmp_path / "card/walk.mp4", walk(3)), out)
    assert [clip.name for clip in results.clips] == ["card_walk"]
    assert clip_files(out) == before
    assert "2 of 2<" in results.report.read_text()
    assert [path.name for path in out.glob("*.csv")] == ["events.csv"]
    assert "/footage/walk.mp4" in (out / "events.csv").read_text()


def test_what_only_the_old_table_and_page_held_is_kept(tmp_path):
    out = released(1, tmp_path)
    (out / "events.csv").write_bytes(edited := (out / "events.csv").read_bytes() + b"a fox")
    detect_red(save_video(tmp_path / "a.mp4", walk(3)), out)
    assert (out / "events (kept).csv").read_bytes() == edited
    assert "empty.mp4" in (out / "index (kept).html").read_text()


def test_version_2_knows_its_footage_wherever_it_is_and_version_3_is_refused(tmp_path):
    out = released(2, tmp_path)
    assert [clip.name for clip in detect_red(FIXTURES / "walk.mp4", out).clips] == ["walk"]
    assert not list(out.rglob("*kept*"))
    (out / ".vcod/inputs.json").write_text('{"version": 3}')
    with pytest.raises(VcodError, match="newer vcod"):
        detect_red(FIXTURES / "walk.mp4", out)


@pytest.mark.parametrize("is_swapped", [False, True])
def test_version_1_s_results_are_taken_over_only_for_the_very_same_file(tmp_path, is_swapped):
    out, video = released(1, tmp_path), Path(shutil.copy(FIXTURES / "walk.mp4", tmp_path))
    # As that release would have named the job here.
    settings = (
        ("best", 6.0, "auto", False, False),
        (0.5, []),
        digest_of(open_checkpoint("small").path),
        [("small", [])],
    )
    job = ascii(
        (
            "92e50a79a0b651a2d0645eb3c4b8f56c77b6a66ef32aa5c4ef9ef90d9f7c8e61",
            settings,
            False,
            stamps_of([video]),
        )
    )
    [summary] = out.glob(".vcod/*/clip.json")
    changes = {"source": str(video), "job": hashlib.sha256(job.encode()).hexdigest()}
    summary.write_text(json.dumps(json.loads(summary.read_text()) | changes))
    (edited := out / "walk/00000.png").write_text("corrected")
    os.utime(edited, (summary.stat().st_mtime + 60,) * 2)
    if is_swapped:
        save_video(video, walk(3))
    [clip] = detect_red(video, out, detector := RedPredictor()).clips
    assert (clip.name, detector.seen) == (("walk_2", 3) if is_swapped else ("walk", 0))
    detect_red(video, out, threshold=0.6)
    kept = {path.name: path.read_text() for path in out.glob("*/*kept*")}
    assert kept == ({} if is_swapped else {"00000 (kept).png": "corrected"})
