import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import opened
from tests.painted import detect_red, picture, save_folder, save_video, walk
from vcod.detection.records import read_records
from vcod.errors import VcodError
from vcod.reports.detect import write_report
from vcod.reports.detect_files import ClipFiles, ClipSummary

# Written by version 1 for a video of two frames of `walk`. They must stay readable, so never make them again.
FIXTURES = Path(__file__).parents[1] / "fixtures" / "detect-v1"
AWKWARD = "=1+1 <img src=x onerror=boom()> #50% 蟹?"


def test_version_1_records_open():
    first, second = read_records(FIXTURES / "walk.jsonl")
    assert (first.starts_scene, second.frame, second.time_seconds) == (True, "00001", 0.166667)
    assert second.objects[0].blob().box == second.objects[0].box == (14, 30, 24, 16)


def test_a_version_1_summary_opens_and_a_later_one_is_refused(tmp_path):
    (event,) = ClipSummary.load(FIXTURES / "clip.json").events
    assert (event.object_id, event.end.frame, event.area_pixels) == (1, "00001", 383)
    (tmp_path / "clip.json").write_text(
        (FIXTURES / "clip.json").read_text().replace('"version":1', '"version":2')
    )
    with pytest.raises(VcodError, match="newer"):
        ClipSummary.load(tmp_path / "clip.json")


def test_the_page_shows_plays_seeks_and_filters_after_the_folder_has_moved(tmp_path):
    videos = [
        save_video(tmp_path / "blank.mp4", [picture()] * 2),
        save_video(tmp_path / f"{AWKWARD}.mp4", [picture()] * 12 + [picture((9, 9, 30, 30), level=160)]),
        save_video(tmp_path / "sure.mp4", walk(13)),
    ]
    detect_red(videos, tmp_path / "out")
    detect_red(save_folder(tmp_path / "photos", [*walk(2), picture()]), tmp_path / "out", stills=True)
    moved = (tmp_path / "out").rename(tmp_path / "moved")
    assert f",'{AWKWARD}," in (moved / "events.csv").read_text(encoding="utf-8")

    with opened(moved / "index.html", height=1600) as page:
        expect(page.locator(".figures dd")).to_have_text(["2 of 3", "2", "28", "2 of 3"])
        expect(page.locator(".clip h3")).to_contain_text(["sure", AWKWARD])
        expect(page.locator(".empty .card")).to_have_text(["blank"])
        page.wait_for_function("[...document.images].every(image => image.naturalWidth)")

        def wait_for_video_at(seconds):
            page.wait_for_function(f"video.readyState > 1 && Math.abs(video.currentTime - {seconds}) < 0.05")

        page.locator(".timeline").first.click()
        wait_for_video_at(1)
        page.locator(".events button").last.click()
        wait_for_video_at(2)
        expect(page.locator(".clip").last.locator("video")).to_be_visible()
        page.locator(".play").first.click()
        page.wait_for_function("video.src.endsWith('sure.overlay.mp4') && video.played.length")

        page.locator("#least").fill("80")
        expect(page.locator(".clip:visible h3")).to_contain_text(["sure"])
        page.locator("#name").fill("PHOTOS/001")
        expect(page.locator(".card:visible")).to_have_count(1)


def test_hundreds_of_clips_share_one_player(tmp_path):
    (clip,) = detect_red(save_video(tmp_path / "a.mp4", walk(3)), tmp_path).clips
    model = ClipFiles(tmp_path, "a")
    for number in range(300):
        files = ClipFiles(tmp_path, f"copy-{number:03d}")
        shutil.copytree(model.assets, files.assets)
        shutil.copy(model.records, files.records)
        shutil.copy(model.overlay, files.overlay)
        clip.model_copy(update={"name": files.name}).save(files.summary)
    write_report(tmp_path)
    with opened(tmp_path / "index.html") as page:
        expect(page.locator(".clip")).to_have_count(301)
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") < 200
        page.locator("#name").fill("copy-299")
        page.locator(".play").last.click()
        page.wait_for_function("video.src.endsWith('copy-299.overlay.mp4') && video.played.length")
        expect(page.locator("video")).to_have_count(1)
