"""What a results folder keeps, and how it knows its inputs again."""

import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import vcod
from tests.painted import (
    RedPredictor,
    contents,
    detect_red,
    picture,
    save_folder,
    save_video,
    track_red,
    walk,
)
from vcod.pipeline import jobs


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


def frames_seen(inputs, out, **options):
    detect_red(inputs, out, detector := RedPredictor(), **options)
    return detector.seen


def results_of(out, name):
    return {path: content for path, content in contents(out).items() if path.parts[0].split(".")[0] == name}


def page(out):
    return (out / "index.html").read_text()


@pytest.mark.parametrize(("second_card", "name"), [("SD1", "IMG_0001_2"), ("SD2", "SD2_IMG_0001")])
def test_a_second_card_with_the_same_names_erases_nothing(tmp_path, out, second_card, name):
    detect_red(save_video(tmp_path / "SD1/IMG_0001.MP4", walk(2)).parent, out)
    first, ejected = results_of(out, "IMG_0001"), (tmp_path / "SD1").rename(tmp_path / "ejected")
    results = detect_red(save_video(tmp_path / second_card / "IMG_0001.MP4", walk(3)).parent, out)
    assert [clip.name for clip in results.clips] == [name]
    assert results_of(out, "IMG_0001") == first
    assert len((out / "events.csv").read_text().splitlines()) == 1 + 2
    assert frames_seen(ejected, out) == 0
    assert str(ejected) in (out / "events.csv").read_text()


def test_other_pixels_under_the_same_name_size_and_date_are_other_footage(tmp_path, out):
    names = []
    for place in (10, 50):
        path = tmp_path / "a.ppm"
        path.write_bytes(b"P6 160 96 255 " + picture((place, 9, 20, 20)).tobytes())
        os.utime(path, (0, 0))
        names += [clip.name for clip in detect_red(path, out).clips]
    assert names == ["a", "a_2"]


def test_a_card_that_is_swapped_during_a_run_is_not_taken_for_the_first(tmp_path, out):
    videos = [save_video(tmp_path / f"{name}.mp4", walk(2)) for name in "ab"]
    other = save_video(tmp_path / "other.mp4", walk(3))
    results = detect_red(
        videos, out, progress=lambda task, *_: task[0] == "a" and shutil.copy(other, videos[1])
    )
    assert "b.mp4: it has changed" in results.failures[0].message


def test_a_folder_that_gains_photos_stays_one_clip_and_one_that_loses_some_keeps_their_results(tmp_path, out):
    names = []
    for pictures in (walk(2), walk(4), walk(4)[1:]):
        shutil.rmtree(tmp_path / "cam", ignore_errors=True)
        names += [clip.name for clip in detect_red(save_folder(tmp_path / "cam", pictures), out).clips]
    assert names == ["cam", "cam", "cam_2"]
    assert len(list((out / "cam").iterdir())) == 4


def test_each_array_keeps_its_own_results(out):
    first, second = (detect_red(np.stack(walk(count)), out) for count in (2, 3))
    assert [len(list(one.records(one.clips[0]))) for one in (first, second)] == [2, 3]
    assert frames_seen(np.stack(walk(2)), out) == 0


@pytest.mark.parametrize("commands", [(track_red, detect_red), (detect_red, track_red)])
def test_tracked_and_detected_masks_are_both_kept(tmp_path, out, commands):
    video = save_video(tmp_path / "fox.mp4", walk(3))
    commands[0](video, out)
    first = results_of(out, "fox")
    assert commands[1](video, out).clips[0].name in ("fox_track", "fox_detect")
    assert results_of(out, "fox") == first


def test_what_the_user_saved_or_edited_outlives_a_new_run(tmp_path, out):
    video = save_video(tmp_path / "a.mp4", walk(4))
    detect_red(video, out)
    for name in ("a/sketch.png", "a/00000.png", "a/00001.png", "events.csv", "index.html"):
        (out / name).write_text(name)
    assert detect_red(video, out, fps=2).is_complete
    assert {
        path.as_posix(): content.decode()
        for path, content in contents(out).items()
        if content.endswith((b"png", b"csv", b".html"))
    } == {
        "a/sketch.png": "a/sketch.png",
        "a/00000 (kept).png": "a/00000.png",
        "a/00001.png": "a/00001.png",
        "events (kept).csv": "events.csv",
        "index (kept).html": "index.html",
    }
    assert not (out / "a/00002.png").exists()


def test_finished_results_stay_until_those_with_new_options_are_whole(tmp_path, out):
    video = save_video(tmp_path / "a.mp4", walk(12))
    detect_red(video, out)
    before = results_of(out, "a")
    with pytest.raises(KeyboardInterrupt):
        detect_red(video, out, RedPredictor(limit=10), ignore=[(0, 0, 50, 50)])
    assert results_of(out, "a") == before
    assert frames_seen(video, out, events_only=True) == 0
    assert results_of(out, "a") == before


def test_the_report_accounts_for_every_file_ever_given(tmp_path, out):
    (tmp_path / "broken.mp4").write_text("no video")
    detect_red(tmp_path / "broken.mp4", out)
    assert "1 input could not be processed" in page(out)
    videos = [save_video(tmp_path / f"{name}.mp4", walk(2)) for name in "abcd"]
    with pytest.raises(KeyboardInterrupt):
        detect_red(videos, out, RedPredictor(limit=2))
    assert "3 inputs not yet examined" in page(out)
    assert "1 input could not be processed" in page(out)
    detect_red([*videos, save_video(tmp_path / "broken.mp4", walk(3))], out)
    assert "5 of 5<" in page(out)
    assert "could not be processed" not in page(out)
    assert "1 file that could not be read, where another" in page(out)


def test_only_a_new_version_of_the_results_makes_finished_work_stale(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    video = save_video(Path("a.mp4"), walk(3))
    assert frames_seen(video, "small", weights="small") == 3
    video.chmod(0o400)
    os.utime(video)
    monkeypatch.setattr(jobs, "version", lambda _: "99")
    assert frames_seen(video, "small", weights="small", device="cpu") == 0
    monkeypatch.setattr(jobs, "RESULTS_VERSION", jobs.RESULTS_VERSION + 1)
    assert frames_seen(video, "small") == 3


def test_the_studio_does_not_put_one_card_s_masks_on_another_s_frames(tmp_path, out):
    detect_red(save_video(tmp_path / "a.mp4", walk(3)), out)
    save_video(tmp_path / "a.mp4", walk(3)[::-1])
    with vcod.Project(tmp_path / "project", create=True) as project:
        [failure] = vcod.import_inputs(project, out).failures
    assert "no longer at" in failure.message


def test_someone_else_s_journal_removes_nothing_outside_its_folder(tmp_path, out):
    video = save_video(tmp_path / "a.mp4", walk(2))
    digest = detect_red(video, out).clips[0].digests[0]
    with (out / ".vcod/journal").open("a") as journal:
        journal.write(f'\n["../a.mp4", "{digest}"]')
    detect_red(video, out)
    assert video.exists()
