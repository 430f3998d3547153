"""Opens our pages in a real browser."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 60_000  # Only a failing test waits this long, and a busy machine must not fail one.

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def launched():
    """Yield the Chromium that is on PATH, or else Playwright's own (`playwright install chromium`)."""
    with sync_playwright() as playwright:
        executable = next(filter(None, map(shutil.which, _BROWSERS)), None)
        browser = playwright.chromium.launch(executable_path=executable)
        yield browser
        browser.close()


@contextmanager
def opened(path, width=1280, height=900):
    """Yield the page of an HTML file. Script errors, missing files and network use fail the test."""
    faults = []

    def note_request(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"not offline: {request.url}")

    def note_failure(request):
        # Players abort their own requests whenever they seek.
        if request.failure != "net::ERR_ABORTED":
            faults.append(f"{request.failure}: {request.url}")

    with launched() as browser:
        page = browser.new_page(viewport={"width": width, "height": height}, offline=True)
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", note_request)
        page.on("requestfailed", note_failure)
        page.on("pageerror", lambda error: faults.append(f"script error: {error}"))
        page.goto(path.resolve().as_uri())
        yield page
    assert not faults, faults
