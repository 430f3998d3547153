import re
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import opened
from tests.painted import detect_red, picture, save_folder, save_video, walk
from vcod.detection.postprocess.events import Moment
from vcod.detection.records import read_records
from vcod.errors import VcodError
from vcod.reports.detect import PAGE, Unexamined, write_overview
from vcod.reports.detect_files import ClipFiles, ClipSummary, finished_clips

# Written by version 1 for a video of two frames of `walk`. They must stay readable, so never make them again.
FIXTURES = Path(__file__).parents[1] / "fixtures" / "results-v1"
[SUMMARY] = FIXTURES.glob(".vcod/*/clip.json")
AWKWARD = "=1+1 <img src=x onerror=boom()> #50% 蟹?"


def test_version_1_records_open():
    first, second = read_records(FIXTURES / "walk.jsonl")
    assert (first.starts_scene, second.frame, second.time_seconds) == (True, "00001", 0.166667)
    assert second.objects[0].blob().box == second.objects[0].box == (14, 30, 24, 16)


def test_a_version_1_summary_opens_and_a_later_one_is_refused(tmp_path):
    (event,) = ClipSummary.load(SUMMARY).events
    assert (event.object_id, event.end.frame, event.area_pixels) == (1, "00001", 383)
    (tmp_path / "clip.json").write_text(SUMMARY.read_text().replace('"version": 1', '"version": 2'))
    with pytest.raises(VcodError, match="newer"):
        ClipSummary.load(tmp_path / "clip.json")


@pytest.mark.unix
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


def season(out, clips=500, long_events=3000):
    """Copies of one clip's results, of which a fifth have events, and a long clip. Returns some failures."""
    (model,) = detect_red(save_video(out / "a.mp4", walk(3)), out).clips
    originals, (seen,) = ClipFiles(out, "a"), model.events

    def add(name, count, seconds, **changes):
        files, events = ClipFiles(out, name), []
        files.assets.mkdir()
        for kind in ("records", "overlay", "poster"):
            getattr(files, kind).hardlink_to(getattr(originals, kind))
        for index in range(count):
            files.thumbnail(index).hardlink_to(originals.thumbnail(0))
            at = Moment(f"{index:05d}", index, *[seconds * index / count] * 2)
            sureness = {"confidence": 0.5 + (7 * index + count) % 50 / 100, "frames_seen": 1 + index % 4}
            events.append(replace(seen, object_id=index + 1, start=at, best=at, end=at, **sureness))
        changes.update(name=name, events=events, clock_seconds=seconds, frames=6 * seconds)
        model.model_copy(update=changes).save(files.summary)

    for number in range(clips):
        losses = [f"/cards/cam-{number}.mp4: it is cut short"] * (number % 100 == 0)
        captured = datetime(2024, 12, 31) - timedelta(hours=7 * number)
        add(f"cam-{number}", (number % 5 == 0) * (1 + number % 37), 30, captured=captured, losses=losses)
    add("long", long_events, 3 * 3600)
    return [
        "no such file",
        *(f"/cards/{n}.mp4: {'it is empty' if n % 4 else 'it has no video'}" for n in range(40)),
    ]


def test_a_season_loads_little_and_can_be_searched_sorted_and_paged(tmp_path):
    failures = season(tmp_path)
    pages = []
    for ordered in (failures[::-1], failures):
        write_overview(tmp_path / PAGE, finished_clips(tmp_path), Unexamined(ordered))
        pages.append((tmp_path / PAGE).read_bytes())
    assert pages[0] == pages[1]
    with opened(tmp_path / "index.html") as page:
        cards, long = page.locator(".clip:visible"), page.locator("[data-name=long]")
        expect(page.locator(".figures dd")).to_contain_text(["102 of 502", "41"])
        expect(page.locator("#trouble summary")).to_contain_text(
            ["41", "30 inputs: it is empty", "10", "5 clips"]
        )
        expect(page.locator(".empty .card:visible")).to_have_count(0)
        long.scroll_into_view_if_needed()
        expect(long.locator(".pager")).to_contain_text("1 to 24 of 3,000")
        assert page.locator(".events button").count() < 500

        page.locator("#name").fill("long")
        long.get_by_role("button", name="Next").click()
        expect(long.locator(".pager")).to_contain_text("25 to 48")
        long.locator(".timeline").click()
        expect(long.locator(".events button").first).to_contain_text(re.compile("1:(29|30):"))
        page.locator("#frames").select_option("3")
        expect(page.locator("#matching")).to_have_text("1,500 events in 1 clip")

        page.locator("#frames").select_option("1")
        page.locator("#name").fill("")
        page.locator("#order").select_option("day")
        expect(cards.first).to_have_attribute("data-name", "cam-495")
        page.locator("#order").select_option("name")
        expect(cards.nth(2)).to_have_attribute("data-name", "cam-5")

        page.locator("#name").fill("cam-499")
        expect(page.locator(".card:visible")).to_have_text(["cam-499"])
        page.locator("#name").fill("495 2024-08")
        cards.locator(".play").click()
        page.wait_for_function("video.src.endsWith('cam-495.overlay.mp4') && video.played.length")
        expect(page.locator("video")).to_have_count(1)
