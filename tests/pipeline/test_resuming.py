"""A run that is stopped and started again ends with the files of an unbroken one."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.painted import RedPredictor, contents, detect_red, picture, save_folder, save_video, walk
from vcod.pipeline import resume_state
from vcod.reports.detect_files import ClipFiles

# An object that comes and goes, so that events and ids cross every break.
FOOTAGE = (walk(25) + [picture()] * 10) * 3


@pytest.fixture(autouse=True, scope="module")
def saving_at_every_pause():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resume_state, "_WORK_PER_SAVE", 0)
        yield


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    videos = [save_video(folder / "a.mp4", walk(10)), save_video(folder / "b.mp4", FOOTAGE)]
    detect_red(videos, folder / "out")
    return videos, contents(folder / "out")


def interrupt(inputs, out, limit):
    with pytest.raises(KeyboardInterrupt):
        detect_red(inputs, out, RedPredictor(limit))


def frames_seen(inputs, out, **options):
    detect_red(inputs, out, detector := RedPredictor(), **options)
    return detector.seen


@settings(max_examples=8)
@given(st.lists(st.integers(0, 44), min_size=1, max_size=2))
def test_breaks_anywhere_leave_no_trace(unbroken, limits):
    videos, expected = unbroken
    with tempfile.TemporaryDirectory() as out:
        for limit in limits:
            interrupt(videos, out, limit)
        detect_red(videos, out)
        assert contents(Path(out)) == expected


def test_only_the_rest_is_done_and_nothing_unfinished_looks_finished(unbroken, tmp_path):
    videos, expected = unbroken
    interrupt(videos, tmp_path, 10 + 75)
    assert not (tmp_path / "b.jsonl").exists()
    assert not (tmp_path / "b.overlay.mp4").exists()
    assert "a.mp4" in (tmp_path / "events.csv").read_text()
    assert frames_seen(videos, tmp_path) == len(FOOTAGE) - 60
    assert contents(tmp_path) == expected
    assert frames_seen(videos, tmp_path) == 0


@pytest.mark.parametrize("gone", ["b/00003.png", "a/00003.png", "a.overlay.mp4", "a.jsonl"])
def test_results_that_were_deleted_are_made_again(unbroken, tmp_path, gone):
    videos, expected = unbroken
    interrupt(videos, tmp_path, 50)
    (tmp_path / gone).unlink()
    detect_red(videos, tmp_path)
    assert contents(tmp_path) == expected


def test_other_settings_or_other_weights_start_again(tmp_path):
    video, weights = save_video(tmp_path / "a.mp4", walk(3)), tmp_path / "mine.safetensors"
    shipped = Path(resume_state.__file__).parents[1] / "models/weights"
    shutil.copy(shipped / "small.safetensors", weights)
    assert [frames_seen(video, tmp_path / "out", weights=weights) for _ in range(2)] == [3, 0]
    shutil.copy(shipped / "base.safetensors", weights)
    assert frames_seen(video, tmp_path / "out", weights=weights) == 3
    assert frames_seen(video, tmp_path / "out", weights=weights, threshold=0.6) == 3


def test_losses_before_the_break_are_still_reported(tmp_path):
    folder = save_folder(tmp_path / "a", FOOTAGE)
    (folder / "005.png").write_bytes((folder / "005.png").read_bytes()[:80])
    interrupt(folder, tmp_path / "out", 70)
    assert frames_seen(folder, tmp_path / "out") == len(FOOTAGE) - 1 - 60
    assert not detect_red(folder, tmp_path / "unbroken").is_complete
    assert contents(tmp_path / "out") == contents(tmp_path / "unbroken")


def test_someone_else_s_bookmark_is_never_unpickled(unbroken, tmp_path, monkeypatch):
    videos, _ = unbroken
    with monkeypatch.context() as patch:
        patch.setenv("VCOD_CACHE", str(tmp_path / "their cache"))
        interrupt(videos[1], tmp_path / "out", 70)
    assert ClipFiles(tmp_path / "out", "b").resume_state.exists()
    assert frames_seen(videos[1], tmp_path / "out") == len(FOOTAGE)


# Short stretches and frequent resume states, so that a brief clip has several.
HURRIED = """
import sys, vcod
from vcod.detection import pipeline
from vcod.detection.offline import processor
from vcod.pipeline import resume_state
resume_state._WORK_PER_SAVE, pipeline._FRAMES_BETWEEN_PAUSES, processor._STRETCH_FRAMES = 0, 4, 8
vcod.detect(sys.argv[1], sys.argv[2], mode=sys.argv[3], device="cpu")
"""


@pytest.mark.parametrize("mode", ["fast", "best"])
def test_the_real_models_go_on_exactly_after_a_kill(lizard_video, tmp_path, mode):
    def command(out):
        return [sys.executable, "-c", HURRIED, lizard_video, tmp_path / out, mode]

    resume_state = ClipFiles(tmp_path / "killed", lizard_video.stem).resume_state
    with subprocess.Popen(command("killed")) as process:
        while not resume_state.exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()
    first_mask = tmp_path / "killed" / lizard_video.stem / "00000.png"
    written = first_mask.stat().st_mtime_ns
    for out in ("killed", "unbroken"):
        subprocess.run(command(out), check=True)
    assert first_mask.stat().st_mtime_ns == written
    assert contents(tmp_path / "killed") == contents(tmp_path / "unbroken")
    assert len((tmp_path / "killed/events.csv").read_text().splitlines()) > 1
