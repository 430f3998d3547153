"""Drives the studio as a person does, with the pointer and the keys."""

import json
import os

from playwright.sync_api import expect

MODEL_TIMEOUT_MS = 600_000  # The first use downloads and compiles a model.
_MARGIN_PIXELS = 12
# With STUDIO_LAG_MS set, each request and each answer is held for a random time up to that, to show races.
_LAG = """
const promptFetch = fetch, lag = () => new Promise((resolve) => setTimeout(resolve, Math.random() * %d));
window.fetch = (...call) => lag().then(() => promptFetch(...call)).finally(lag);
"""
# Toasts go after a few seconds, in which a busy machine may not have looked.
_KEEP_TOASTS = """
window.toasts_shown = [];
new MutationObserver((changes) => {
  for (const { target, addedNodes } of changes)
    if (target.id === "toasts") toasts_shown.push(...[...addedNodes].map((toast) => toast.textContent));
}).observe(document, { subtree: true, childList: true });
"""


class Tab:
    """`faults` gathers script errors, breaches of the content policy, and requests to other servers."""

    def __init__(self, context, url, faults, person="Ada"):
        self.url, self.page = url, context.new_page()
        self.page.add_init_script(_KEEP_TOASTS)
        if person:
            self.page.add_init_script(f"sessionStorage.person ??= {json.dumps(person)}")
        if lag_ms := int(os.environ.get("STUDIO_LAG_MS", 0)):
            self.page.add_init_script(_LAG % lag_ms)
        self.page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        self.page.on("console", lambda note: "Content Security" in note.text and faults.append(note.text))
        self.page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))

    def open(self, clip=None, frame=1):
        self.page.goto(f"{self.url}#/clip/{clip}/{frame}" if clip else self.url)
        if clip:
            self.shows_frame(frame)
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def submit(self, button=None):
        """Answer the dialog, by default with Enter, and wait until it gives the keys back."""
        dialog = self.page.get_by_role("dialog")
        expect(dialog).to_be_visible()
        dialog.get_by_role("button", name=button).click() if button else self.press("Enter")
        expect(self.page.locator("dialog")).to_have_count(0)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def was_told(self, text, times=1):
        script = "([text, times]) => toasts_shown.filter((toast) => toast.includes(text)).length >= times"
        self.page.wait_for_function(script, arg=[text, times])

    def shows_frame(self, number):
        expect(self.page.locator(".stage")).to_have_attribute("data-frame", str(number - 1))

    def on_screen(self, point, shape):
        """Where a point of the frame is, while the whole frame is shown."""
        box, (height, width) = self.page.locator("#canvas").bounding_box(), shape
        scale = min(
            (box["width"] - 2 * _MARGIN_PIXELS) / width, (box["height"] - 2 * _MARGIN_PIXELS) / height
        )
        return (
            box["x"] + box["width"] / 2 + (point[0] - width / 2) * scale,
            box["y"] + box["height"] / 2 + (point[1] - height / 2) * scale,
        )

    def drag(self, *points, shape=(96, 160), button="left", release=True):
        """With one point, a click."""
        mouse = self.page.mouse
        mouse.move(*self.on_screen(points[0], shape))
        mouse.down(button=button)
        for point in points[1:]:
            mouse.move(*self.on_screen(point, shape), steps=2)
        if release:
            mouse.up(button=button)

    def paint(self, *points, **options):
        self.press("b")
        self.drag(*points, **options)

    def drawn(self):
        self.page.evaluate("new Promise(requestAnimationFrame)")

    def saved(self):
        self.drawn()
        expect(self.page.locator("#saving")).to_have_text("Saved")

    def step(self):
        """Wait for the models and the saves, and give the kind of step that the guide then shows."""
        self.drawn()
        settled = ".guide:not([data-step=working], [data-step=stale])"
        return self.page.locator(settled).get_attribute("data-step", timeout=MODEL_TIMEOUT_MS)
