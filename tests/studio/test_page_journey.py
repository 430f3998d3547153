"""From an empty folder to an exported data set, in a real browser with the real model."""

import zipfile

from playwright.sync_api import expect

import vcod
from tests.painted import save_video
from tests.studio.tab import MODEL_TIMEOUT_MS
from tests.tracking.scenes import BLUE, RED, SHAPE, disc, iou, scene
from vcod.project import Origin
from vcod.studio.server import Studio

FRAMES = 7


def places(position):
    return {1: (60 + 6 * position, 50), 2: (250 - 6 * position, 125)}


def test_a_video_of_two_objects_goes_through_all_four_steps(tmp_path, new_tab):
    pictures = [scene((*places(at)[1], RED), (*places(at)[2], BLUE)) for at in range(FRAMES)]
    video = save_video(tmp_path / "pair.mp4", pictures)
    with Studio(tmp_path / "project", port=0) as studio:
        tab = new_tab(studio.url, person=None, models=True).open()
        page, stage = tab.page, tab.page.locator("[aria-current=step]")
        page.get_by_label("Your name").fill("Ada")
        tab.submit()
        with page.expect_file_chooser() as chooser:
            tab.button("Choose videos").click()
        chooser.value.set_files(video)
        tab.submit()
        tab.button("Start pair").click()
        tab.shows_frame(1)
        tab.button("More").click()
        page.get_by_label("Ask me for keyframes").select_option("paper")
        tab.press("Escape")

        expect(stage).to_contain_text("Mark")
        tab.drag(places(0)[1], shape=SHAPE)
        expect(tab.button("Propagate").first).to_be_visible(timeout=MODEL_TIMEOUT_MS)
        tab.press("o")
        page.get_by_label("Category of object 2").fill("beetle")
        tab.press("Enter")
        expect(page.locator(".guide")).to_have_attribute("data-step", "reference")
        tab.drag((232, 107), (268, 143), shape=SHAPE)
        expect(stage).to_contain_text("Correct", timeout=MODEL_TIMEOUT_MS)

        tab.press("Enter")
        expect(tab.button("It looks right")).to_be_visible(timeout=MODEL_TIMEOUT_MS)
        tab.shows_frame(7)
        tab.paint(places(6)[1], (places(6)[1][0] + 14, 50), shape=SHAPE)
        assert tab.step() == "draw"
        tab.press("Enter")
        assert tab.step() == "draw"
        tab.button("It looks right").click()
        expect(tab.button("Approve frame")).to_be_visible(timeout=MODEL_TIMEOUT_MS)

        assert tab.step() == "review"
        tab.press("Home", "ArrowRight", "ArrowRight", "ArrowRight", "4")
        expect(page.locator(".transport")).to_contain_text("Chosen")
        assert tab.step() == "review"
        tab.press("Enter")
        for number in range(1, FRAMES + 1):
            tab.shows_frame(number)
            tab.step()
            tab.press("Enter")
        expect(page.get_by_text("This clip is finished")).to_be_visible()
        assert tab.step() == "done"

        tab.press("Enter")
        tab.button("Export the data set").click()
        tab.submit()
        with page.expect_download() as download:
            page.get_by_role("link", name="Download").click()
        zipfile.ZipFile(download.value.path()).extractall(tmp_path / "export")
        labels = studio.project.state(1).labels

    origins = [labels[key].origin for key in [(1, 1), (1, 2), (7, 1), (7, 2), (2, 1)]]
    assert origins == [Origin.DRAWN, Origin.DRAWN, Origin.DRAWN, Origin.CHOSEN, Origin.MODEL]
    (clip,) = vcod.open_dataset(tmp_path / "export").clips
    assert len(clip.frames) == FRAMES and clip.category_of(2, clip.frames[0]) == "beetle"
    for position, frame in enumerate(clip.frames):
        for number, place in places(position).items():
            assert iou(frame.read_instances() == number, disc(*place)) > 0.8
