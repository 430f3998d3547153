"""What a run does to the files around it."""

import contextlib
import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import Mock

import pytest

from tests.painted import RedPredictor, contents, detect_red, save_folder, save_video, walk
from vcod.errors import VcodError
from vcod.pipeline import clip_writer


def test_bad_files_are_named_and_the_rest_go_on(tmp_path, caplog):
    (tmp_path / "empty.mp4").touch()
    inputs = [tmp_path / "empty.mp4", tmp_path / "absent.mp4", save_video(tmp_path / "good.mp4", walk(2))]
    results = detect_red(inputs, tmp_path / "out")
    assert [clip.name for clip in results.clips] == ["good"]
    assert not results.is_complete
    for name in ("empty.mp4", "absent.mp4"):
        assert caplog.text.count(name) == 1
        assert name in results.report.read_text()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems allow no such name")
def test_a_file_name_that_is_not_utf_8_works_twice(tmp_path):
    video = save_video(tmp_path / "a.mp4", walk(2)).rename(tmp_path / os.fsdecode(b"caf\xe9.mp4"))
    first, second = (detect_red(video, tmp_path / "out").clips[0] for _ in range(2))
    assert (second.name, len(second.events)) == (first.name, 1)


def test_a_lost_frame_is_reported(tmp_path, caplog):
    folder = save_folder(tmp_path / "a", walk(3))
    (folder / "001.png").write_bytes((folder / "001.png").read_bytes()[:80])
    results = detect_red(folder, tmp_path / "out")
    assert (results.clips[0].frames, results.is_complete) == (2, False)
    assert caplog.text.count("001.png") == 1
    assert "001.png" in results.report.read_text()


@pytest.mark.parametrize("out", [".", "frames"])
def test_png_frames_survive_two_runs_into_their_parent_or_their_own_folder(tmp_path, out):
    folder = save_folder(tmp_path / "frames", walk(3))
    before = contents(folder)
    first, second = (detect_red(folder, tmp_path / out) for _ in range(2))
    assert before.items() <= contents(folder).items()
    assert [(clip.name, clip.frames) for clip in second.clips] == [(first.clips[0].name, 3)]


@pytest.mark.parametrize("interrupted", [False, True])
def test_outputs_among_the_videos_are_not_inputs_next_time(tmp_path, interrupted):
    save_video(tmp_path / "a.mp4", walk(12))
    if interrupted:
        with pytest.raises(KeyboardInterrupt):
            detect_red(tmp_path, tmp_path, RedPredictor(limit=8))
    else:
        detect_red(tmp_path, tmp_path)
    assert [clip.name for clip in detect_red(tmp_path, tmp_path).clips] == ["a"]


@pytest.mark.parametrize("name", ["a/00000.png", "a.jsonl", "a.overlay.mp4", "events.csv", "index.html"])
def test_a_file_that_vcod_did_not_write_is_never_replaced(tmp_path, name):
    theirs = tmp_path / "out" / name
    theirs.parent.mkdir(parents=True)
    theirs.write_text("field notes")
    with contextlib.suppress(VcodError):
        detect_red(save_video(tmp_path / "a.mp4", walk(2)), tmp_path / "out")
    assert theirs.read_text() == "field notes"


def test_a_second_run_leaves_no_stale_frames(tmp_path):
    video, out = save_video(tmp_path / "a.mp4", walk(6)), tmp_path / "out"
    detect_red(video, out)
    detect_red(video, out, fps=2)
    assert sorted(path.name for path in (out / "a").iterdir()) == ["00000.png", "00003.png"]
    assert len((out / "a.jsonl").read_text().splitlines()) == 2


def test_later_runs_add_to_the_report_and_never_replace_another_video_s_results(tmp_path):
    out = tmp_path / "out"
    detect_red(save_video(tmp_path / "monday/a.mp4", walk(2)), out)
    before = (out / "a.jsonl").read_bytes()
    results = detect_red([save_video(tmp_path / f"tuesday/{name}.mp4", walk(3)) for name in "ab"], out)
    assert (out / "a.jsonl").read_bytes() == before
    assert [clip.name for clip in results.clips] == ["tuesday_a", "b"]
    assert len((out / "events.csv").read_text().splitlines()) == 1 + 3


def test_a_detector_that_cannot_start_ends_the_run_and_harms_nothing(tmp_path):
    broken = RedPredictor()
    broken.predict = Mock(side_effect=VcodError("no weights"))
    video, out = save_video(tmp_path / "a.mp4", walk(2)), tmp_path / "out"
    detect_red(video, out)
    before = contents(out)
    with pytest.raises(VcodError, match="no weights"):
        detect_red(video, out, broken, threshold=0.6)
    assert before.items() <= contents(out).items()


def test_a_fault_in_one_clip_fails_that_clip_alone(tmp_path):
    detector = RedPredictor()
    observe = detector.predict
    attempts = iter([Mock(side_effect=ZeroDivisionError("odd footage")), observe])
    detector.predict = lambda *arguments, **options: next(attempts)(*arguments, **options)
    videos = [save_video(tmp_path / f"{name}.mp4", walk(2)) for name in "ab"]
    results = detect_red(videos, tmp_path / "out", detector)
    assert [clip.name for clip in results.clips] == ["b"]
    assert "a.mp4: vcod failed on it (ZeroDivisionError: odd footage)" in results.failures[0].message


def test_a_full_disk_is_named_and_the_same_command_then_finishes(tmp_path, monkeypatch):
    video, out = save_video(tmp_path / "a.mp4", walk(4)), tmp_path / "out"
    with monkeypatch.context() as patched:
        patched.setattr(
            clip_writer, "write_probability", Mock(side_effect=OSError(errno.ENOSPC, "No space left"))
        )
        with pytest.raises(VcodError, match=r"the disk is full.*same command"):
            detect_red(video, out)
    assert not (out / "a.jsonl").exists()
    detect_red(video, out)
    detect_red(video, tmp_path / "unbroken")
    assert contents(out) == contents(tmp_path / "unbroken")


def test_two_runs_at_once_share_the_work_and_both_end_whole(tmp_path):
    videos = [save_video(tmp_path / f"{name}.mp4", walk(20)) for name in "ab"]
    detector, out = RedPredictor(), tmp_path / "out"
    with ThreadPoolExecutor() as threads:
        results = list(threads.map(lambda _: detect_red(videos, out, detector), range(2)))
    assert [(len(one.clips), one.is_complete) for one in results] == [(2, True)] * 2
    assert detector.seen == 40
    detect_red(videos, tmp_path / "alone")
    assert contents(out) == contents(tmp_path / "alone")


def test_a_table_that_is_open_in_excel_is_named_and_all_else_is_written(tmp_path, monkeypatch):
    out, replace = tmp_path / "out", os.replace
    detect_red(save_video(tmp_path / "a.mp4", walk(2)), out)

    def as_on_windows(new, path):
        if Path(path) == out / "events.csv":
            raise PermissionError(errno.EACCES, "Access is denied", str(new), None, str(path))
        replace(new, path)

    with monkeypatch.context() as patched:
        patched.setattr(os, "replace", as_on_windows)
        results = detect_red(save_video(tmp_path / "b.mp4", walk(3)), out)
    assert [failure.path for failure in results.failures] == [out / "events.csv"]
    assert "b.overlay.mp4" in results.report.read_text()
    assert detect_red(tmp_path / "b.mp4", out).is_complete
    assert [path.name for path in out.glob("*.csv")] == ["events.csv"]
    assert "b.mp4" in (out / "events.csv").read_text()
