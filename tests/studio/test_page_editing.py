import threading

import numpy as np
from playwright.sync_api import expect

from tests.annotation.following import Copier
from tests.painted import RedDetector, walk
from tests.studio.serving import block, client_of, save
from vcod.annotation import Proposer, Tracker
from vcod.project import Origin, Review


def mask_of(tab, studio, frame_id=1):
    tab.saved()
    return studio.project.labels_on(frame_id)[1].mask()


def test_polygons_are_drawn_cut_and_dragged_and_keep_their_holes(studio, new_tab):
    tab = new_tab(studio.url).open(1)
    tab.press("p")
    for corner in [(20, 10), (80, 10), (80, 70), (20, 70), (20, 10)]:
        tab.drag(corner)
    tab.drag((40, 30), button="right")
    for corner in [(60, 30), (60, 50), (40, 50)]:
        tab.drag(corner)
    tab.press("Enter")
    ring = block(20, 10, 60) & ~block(40, 30, 20)
    assert np.array_equal(mask_of(tab, studio), ring)

    tab.drag((80, 70), (120, 70))
    stretched = mask_of(tab, studio)
    assert np.array_equal(stretched[:, :80], ring[:, :80]) and stretched[68, 115]
    tab.press("e")
    tab.drag((10, 20), (130, 20))
    assert not mask_of(tab, studio)[20].any()


def test_a_reviewer_sends_back_and_the_author_sees_it_without_reloading(studio, client, new_tab):
    save(client, 2, block(5))
    author, reviewer = new_tab(studio.url).open(1), new_tab(studio.url, "Bo").open(1, frame=2)
    expect(author.page.get_by_role("img", name="Bo is on frame 2")).to_be_visible()
    reviewer.press("s")
    reviewer.page.get_by_label("What needs fixing?").fill("The tail is missing")
    reviewer.submit()
    expect(reviewer.page.locator(".transport")).to_contain_text("Sent back")
    expect(author.page.locator(".guide")).to_contain_text("The tail is missing")
    author.press("Enter")
    author.shows_frame(2)
    author.paint((40, 20))
    expect(reviewer.page.locator(".transport")).to_contain_text("Drawn")
    reviewer.press("a")
    reviewer.shows_frame(3)
    label = studio.project.labels_on(2)[1]
    assert (label.author, label.reviewer, label.review) == ("Ada", "Bo", Review.APPROVED)
    author.press("l")
    expect(author.page.get_by_label("People")).to_contain_text("Bo1 reviewed")


def test_a_late_note_of_the_frame_does_not_undo_leaving_the_clip(studio, new_tab):
    tab = new_tab(studio.url).open(1)
    tab.page.evaluate("""async () => {
        history.replaceState(null, "", "#/");  // As between a change of address and its event.
        dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
        await new Promise(requestAnimationFrame);
        await new Promise((resolve) => setTimeout(resolve, 200));
    }""")
    assert tab.page.evaluate("location.hash") == "#/"


def test_stretches_are_excluded_marked_absent_split_and_joined_by_key(studio, client, new_tab):
    save(client, 1, block(5))
    tab = new_tab(studio.url).open(1, frame=2)

    def change(*keys):
        tab.press(*keys)
        tab.step()
        return studio.project.state(1)

    state = change("Shift+ArrowRight", "Delete")
    assert sorted(key[0] for key, label in state.labels.items() if label.is_absent) == [2, 3]
    assert [frame.id for frame in change("End", "Shift+ArrowLeft", "x").frames if frame.excluded] == [7, 8]
    assert len(change("ArrowLeft", "Shift+S").frames) == 5
    assert len(change("Shift+J").frames) == 8


def test_contrast_and_flicker_change_the_picture_and_never_the_masks(studio, new_tab):
    tab = new_tab(studio.url).open(1, frame=3)
    picture = "document.querySelector('.stage canvas').toDataURL()"
    plain = tab.page.evaluate(picture)
    for key in "cf":
        tab.press(key)
        tab.page.wait_for_function(f"(plain) => {picture} !== plain", arg=plain)
        tab.press(key)
        tab.page.wait_for_function(f"(plain) => {picture} === plain", arg=plain)
    assert not studio.project.state(1).labels


def test_the_help_lists_each_key_once_and_every_button_has_a_name(studio, new_tab):
    for clip in (None, 1):
        tab = new_tab(studio.url).open(clip)
        expect(tab.page.locator("#next")).to_be_visible()
        assert "- button\n" not in tab.page.locator("body").aria_snapshot()
        shown = tab.page.locator("[aria-keyshortcuts]").count()
        tab.press("?")
        keys = tab.page.locator(".help kbd").all_text_contents()
        assert len(set(keys)) == len(keys) >= shown > 5


def test_names_that_look_like_code_stay_text(studio, new_tab):
    tag, formula = "<script>alert(1)", "=1+1 <img src=x onerror=alert(1)>"
    with client_of(studio.url, tag) as client:
        label = save(client, 1, block(5)).json()
        client.patch("/api/clips/1", json={"name": tag, "assignee": formula, "attributes": {tag: formula}})
        client.patch("/api/clips/1/objects/1", json={"category": tag})
        client.post("/api/returns", json={"seen": [[1, 1, label["revision"]]], "comment": formula})
    tab = new_tab(studio.url, formula).open()
    expect(tab.page.get_by_role("row").last).to_contain_text(f"{tag}8 frames")
    expect(tab.page.get_by_label("People")).to_contain_text(formula)
    tab.page.get_by_role("link", name=tag).click()
    expect(tab.page.get_by_role("heading", level=1)).to_have_text(tag)
    expect(tab.page.locator(".guide")).to_contain_text(f"{tag} sent this back: {formula}")
    expect(tab.page.get_by_label("Category of object 1")).to_have_value(tag)
    tab.press("i")
    expect(tab.page.get_by_role("dialog").get_by_label(tag)).to_have_value(formula)
    assert tab.page.locator("body script, img[src=x]").count() == 0


def test_the_list_filters_assigns_removes_and_undoes(studio, client, new_tab):
    client.post("/api/frames/5/split")
    tab = new_tab(studio.url).open()
    rows = tab.page.locator("tbody tr")
    tab.page.get_by_label("Search").fill("_2")
    expect(rows).to_have_count(1)
    tab.press("Escape", "s")
    tab.page.get_by_label("To", exact=True).fill("Bo")
    tab.submit()
    expect(rows.filter(has_text="Bo")).to_have_count(1)
    assert [item.clip.assignee for item in studio.project.progress()] == [None, "Bo"]
    tab.button("Details of walk_2").click()
    tab.submit("Remove clip")
    expect(tab.page.get_by_role("heading", name="0 of 1 clip finished")).to_be_visible()
    expect(tab.page.get_by_label("Search")).to_have_value("_2")
    tab.press("Control+z")
    expect(tab.page.get_by_role("heading", name="0 of 2 clips finished")).to_be_visible()


def test_undo_and_redo_work_in_order_before_the_list_has_caught_up(studio, new_tab):
    tab, held = new_tab(studio.url).open(), []
    tab.button("Details of walk").click()
    tab.page.route("**/api/clips?", lambda route: held.append(route))
    tab.submit("Remove clip")
    tab.press("Control+z")
    tab.was_told("Undid “remove clip”")
    tab.press("Control+y", "Control+z", "Control+z")
    tab.was_told("Nothing to undo")
    assert studio.project.history.peek("Ada") == (None, "remove clip")


def test_the_detector_proposes_a_mask_that_is_saved_only_once_it_is_taken(studio, new_tab, monkeypatch):
    monkeypatch.setattr(Proposer, "detector", RedDetector())
    tab = new_tab(studio.url).open(1, frame=4)
    tab.button("Find it for me").click()
    expect(tab.button("Use this mask")).to_be_visible()
    tab.shows_frame(1)
    assert tab.step() == "reference" and not studio.project.state(1).labels
    tab.press("Enter")
    assert np.array_equal(mask_of(tab, studio), walk(1)[0][..., 0] > 0)
    assert tab.step() == "propagate" and studio.project.labels_on(1)[1].origin == Origin.CHOSEN


def test_propagation_shows_progress_lets_drawing_go_on_and_can_be_cancelled(studio, new_tab, monkeypatch):
    may_go_on = threading.Event()

    monkeypatch.setattr(Tracker, "follow", Copier(on_step=lambda _: may_go_on.wait(60)).follow)
    tab = new_tab(studio.url).open(1)
    tab.paint((20, 50))
    tab.press("Enter")
    expect(tab.page.locator(".guide")).to_contain_text("0 of 7")
    tab.paint((140, 50))
    assert mask_of(tab, studio)[50, 140]
    tab.press("k")
    expect(tab.page.locator(".guide")).to_contain_text("Stopping")
    may_go_on.set()
    assert tab.step() == "propagate" and len(studio.project.state(1).labels) == 1
