"""A stroke is never lost."""

import sys
from unittest.mock import Mock
from urllib.parse import urlsplit

import numpy as np
import psutil
import pytest
from playwright.sync_api import expect

from tests.studio.serving import block, save, server_process
from vcod.project import Project, SaveError
from vcod.project.labels import Labels
from vcod.studio.server import Studio

LEFT, MIDDLE, RIGHT = (20, 50), (80, 50), (140, 50)


def marks(project, frame_id=1):
    """Which of the three places the saved mask covers."""
    with Project(project) as opened:
        label = opened.labels_on(frame_id).get(1)
    return [place for place in (LEFT, MIDDLE, RIGHT) if label and label.mask()[place[::-1]]]


def test_closing_a_tab_warns_of_unsaved_strokes_and_the_next_saves_them(
    project, studio, new_tab, monkeypatch
):
    tab = new_tab(studio.url).open(1)
    tab.paint(LEFT)
    tab.saved()
    monkeypatch.setattr(Labels, "save", Mock(side_effect=SaveError("the disk is away")))
    tab.paint(MIDDLE)
    tab.press("ArrowRight")
    tab.shows_frame(2)
    tab.paint(LEFT)
    tab.paint(RIGHT)
    expect(tab.page.locator("#banner")).to_contain_text("3 edits not saved yet")
    with tab.page.expect_event("dialog") as warning:
        tab.page.close(run_before_unload=True)
    assert warning.value.type == "beforeunload"
    with tab.page.expect_event("close"):
        warning.value.accept()
    assert (marks(project, 1), marks(project, 2)) == ([LEFT], [])

    monkeypatch.undo()
    tab = new_tab(studio.url)
    tab.page.goto(f"{studio.url}icon.svg")
    tab.page.wait_for_function("() => localStorage.length")  # It takes a moment to reach other tabs.
    tab.open(1).saved()
    assert (marks(project, 1), marks(project, 2)) == ([LEFT, MIDDLE], [LEFT, RIGHT])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can limit the files of a running process")
def test_a_full_disk_is_shown_and_the_strokes_are_saved_once_there_is_room(project, new_tab):
    with server_process(project) as (process, url):
        tab, server = new_tab(url).open(1), psutil.Process(process.pid)
        tab.paint(LEFT)
        tab.saved()
        usual = server.rlimit(psutil.RLIMIT_FSIZE)
        server.rlimit(psutil.RLIMIT_FSIZE, (0, usual[1]))
        tab.paint(MIDDLE)
        tab.paint(RIGHT)
        expect(tab.page.locator("#banner")).to_contain_text("the disk is full")
        expect(tab.page.locator("#saving")).to_have_text("Not saved")
        assert marks(project) == [LEFT]
        server.rlimit(psutil.RLIMIT_FSIZE, usual)
        tab.saved()
        expect(tab.page.locator("#banner")).to_be_empty()
    assert marks(project) == [LEFT, MIDDLE, RIGHT]


def test_drawing_goes_on_through_a_restart_and_undo_reaches_back_before_it(project, new_tab):
    with Studio(project, port=0) as first:
        tab = new_tab(first.url).open(1)
        tab.paint(LEFT)
        tab.paint(MIDDLE)
        tab.saved()
    tab.paint(RIGHT)
    expect(tab.page.locator("#banner")).to_contain_text("not answering")
    with Studio(project, port=urlsplit(first.url).port):
        tab.saved()
        assert marks(project) == [LEFT, MIDDLE, RIGHT]
        for key, expected in [("z", [LEFT, MIDDLE]), ("z", [LEFT]), ("Shift+z", [LEFT, MIDDLE])]:
            tab.press(f"Control+{key}")
            tab.step()
            assert marks(project) == expected


def test_a_save_whose_answer_is_lost_is_not_a_conflict(project, studio, new_tab):
    tab = new_tab(studio.url).open(1)
    tab.page.route("**/labels/*", lambda route: route.fetch() and route.abort(), times=1)
    tab.paint(LEFT)
    tab.paint(RIGHT)
    tab.saved()
    assert marks(project) == [LEFT, RIGHT]


@pytest.mark.parametrize(
    ("person", "choice", "expected"),
    [("Bo", "Keep mine", [LEFT]), ("Bo", "Keep theirs", [RIGHT]), ("Ada", "Combine both", [LEFT, RIGHT])],
)
def test_two_tabs_on_one_frame_are_shown_both_versions(project, studio, new_tab, person, choice, expected):
    mine, theirs = new_tab(studio.url).open(1), new_tab(studio.url, person).open(1)
    mine.paint(LEFT, release=False)
    theirs.paint(RIGHT)
    theirs.saved()
    with mine.page.expect_response("**/api/clips/1?*"):  # News of their mask arrives mid-stroke.
        pass
    mine.page.mouse.up()
    expect(mine.page.get_by_role("dialog")).to_contain_text(
        "in another tab" if person == "Ada" else "Bo changed"
    )
    mine.press("Enter", "Escape")
    assert marks(project) == [RIGHT]
    mine.submit(choice)
    mine.saved()
    assert marks(project) == expected
    if choice == "Keep mine":
        theirs.was_told("the one that Ada saved")


def test_a_mask_whose_object_was_removed_waits_until_it_is_given_up(studio, client, new_tab):
    save(client, 1, block(5))
    tab = new_tab(studio.url, "Bo").open(1)
    tab.paint(MIDDLE, release=False)
    client.delete("/api/clips/1/objects/1")
    tab.page.mouse.up()
    expect(tab.page.locator("#banner")).to_contain_text("has no object 1")
    tab.button("Discard this mask").click()
    tab.saved()
    assert not studio.project.state(1).labels


def test_drawing_works_when_the_model_cannot_be_loaded(project, new_tab):
    with Studio(project, port=0, device="abacus") as studio:
        tab = new_tab(studio.url, models=True).open(1)
        tab.drag(MIDDLE)
        tab.was_told("abacus")
        tab.paint(LEFT)
        assert tab.step() == "propagate"
        tab.press("Enter")
        tab.was_told("abacus", times=2)
        tab.paint(RIGHT)
        tab.saved()
        assert np.array_equal(marks(project), [LEFT, RIGHT])
