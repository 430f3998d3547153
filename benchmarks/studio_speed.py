"""Time the studio as a person meets it: in Chromium, against a real server, on a large generated project.

    python benchmarks/studio_speed.py [--clips 1620] [--repeats 40]

Each time is taken in the page, from the key or the pointer to the painted result or the confirmed save.
The command fails if a 95th percentile misses its target, or if any of seven editors gets an error.
"""

import argparse
import os
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np

sys.path.append(str(Path(__file__).parent.parent))

from tests.browser import launched
from tests.studio.serving import client_of, server_process
from tests.studio.tab import MODEL_TIMEOUT_MS, Tab
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.masks import encode_rle
from vcod.project import Project
from vcod.project.additions import NewClip, NewFrame, NewLabel

FRAMES_PER_CLIP = 59
HD, UHD = (720, 1280), (2160, 3840)
HD_CLIP, UHD_CLIP = 1, 2
EDITORS, EDITING_SECONDS = 7, 5
STEP_EVERY_MS = 100

STOPWATCH = """
window.times = {step: [], save: [], click: [], list: []};
let start = 0, clicked = false;
// A task that is queued while a frame is being prepared runs once that frame is painted.
const painted = (name, from) => setTimeout(() => times[name].push(performance.now() - from));
for (const name of ["keydown", "pointerup"]) addEventListener(name, (e) => { start = e.timeStamp; }, true);
let shown = "", listed = false;
new MutationObserver(() => {
  const frame = document.querySelector(".stage")?.dataset.frame;
  if (frame && frame !== shown) { shown = frame; painted("step", start); }
  if (!listed && document.querySelector("tbody tr")) {
    listed = true;
    requestAnimationFrame(() => painted("list", 0));
  }
}).observe(document, {subtree: true, childList: true, attributeFilter: ["data-frame"]});
const plainFetch = fetch;
window.fetch = async (url, options) => {
  const from = start, isSave = options?.method === "PUT";
  if (url.includes("/segment")) clicked = true;
  if (isSave && clicked) { clicked = false; requestAnimationFrame(() => painted("click", from)); }
  const response = await plainFetch(url, options);
  if (isSave && response.ok) times.save.push(performance.now() - from);
  return response;
};
"""


def build(folder: Path, clips: int) -> list[np.ndarray]:
    """Every frame has a mask. Frames are links to a few pictures. Returns the masks of those."""
    film = list(hidden_lizard(width=HD[1], height=HD[0], seconds=1, fps=6))
    originals: dict[tuple[int, int], list[tuple[Path, list[NewLabel]]]] = {HD: [], UHD: []}
    for number, (frame, mask) in enumerate(film):
        for shape, pictures in originals.items():
            path = folder.parent / f"{shape[0]}-{number}.jpg"
            cv2.imwrite(str(path), cv2.resize(frame.pixels[..., ::-1], shape[::-1]))
            shifts = [(420 * row, 1700 * column) for row in range(5) for column in range(2)]
            herd = [np.roll(np.pad(mask, ((0, 1440), (0, 2560))), shift, (0, 1)) for shift in shifts]
            pictures.append(
                (path, [NewLabel(encode_rle(m), 0.9) for m in (herd if shape == UHD else [mask])])
            )
    with Project(folder, create=True) as project:
        for clip_id in range(1, clips + 1):
            shape = UHD if clip_id == UHD_CLIP else HD
            clip = NewClip(f"clip {clip_id}", [], attributes={"scene": "desert", "category": "animal"})
            (folder / "frames" / str(clip_id)).mkdir(parents=True)
            for position in range(FRAMES_PER_CLIP):
                (picture, labels), file = (
                    originals[shape][position % len(film)],
                    f"frames/{clip_id}/{position}.jpg",
                )
                os.link(picture, folder / file)
                clip.frames.append(NewFrame(f"{position:05d}", position, position / 6, file, *shape))
                for object_id, label in enumerate(labels, 1):
                    clip.objects[object_id], clip.labels[position, object_id] = None, label
            project.add_source(str(clip_id), [clip])
    return [mask for _, mask in film]


def timed(tab: Tab, name: str, repeats: int, act, pause_ms: int = STEP_EVERY_MS) -> list[float]:
    tab.page.evaluate(f"times.{name} = []")
    for index in range(repeats):
        act(index)
        tab.page.wait_for_function(f"() => times.{name}.length > {index}", polling=20)
        tab.page.wait_for_timeout(pause_ms)
    return tab.page.evaluate(f"times.{name}")


def time_editor(
    tab: Tab, clip_id: int, shape: tuple[int, int], repeats: int
) -> tuple[list[float], list[float]]:
    def stroke(index: int) -> None:
        x, y = shape[1] * (0.1 + 0.8 * index / repeats), shape[0] / 8
        tab.drag((x, y), (x, 2 * y), shape=shape)

    tab.open(clip_id).press("b")
    tab.page.wait_for_timeout(1000)  # As a person looks at the first frame.
    steps = timed(tab, "step", min(repeats, FRAMES_PER_CLIP - 1), lambda _: tab.press("ArrowRight"))
    return steps, timed(tab, "save", repeats, stroke)


def time_clicks(tab: Tab, masks: list[np.ndarray], repeats: int) -> list[float]:
    """On each of several frames without a mask, a first click and then three that refine it."""

    def click(index: int) -> None:
        position, turn = divmod(index, 4)
        if not turn:
            with tab.page.expect_response("**/prepare?", timeout=MODEL_TIMEOUT_MS):
                tab.press("Delete", "ArrowRight", "Delete", "w")
        inside = np.argwhere(cv2.erode(masks[(position + 1) % len(masks)].astype(np.uint8), np.ones((9, 9))))
        tab.drag(inside[len(inside) * (turn + 1) // 5][::-1].tolist(), shape=HD)

    with tab.page.expect_response("**/prepare?", timeout=MODEL_TIMEOUT_MS):
        tab.open(UHD_CLIP + 1)
    return timed(tab, "click", repeats, click)


def edit_flat_out(url: str, editor: int, masks: list[np.ndarray]) -> list[int]:
    """The statuses of a page's requests, made without pause. All of the editors share one clip."""
    statuses, rles = [], list(map(encode_rle, masks))
    frame_id, revision, deadline = 1 + editor, 0, time.monotonic() + EDITING_SECONDS
    with client_of(url, f"editor {editor}") as client:
        client.event_hooks = {"response": [lambda response: statuses.append(response.status_code)]}
        while time.monotonic() < deadline:
            body = {"rle": rles[len(statuses) % len(rles)], "revision": revision}
            revision = client.put(f"/api/frames/{frame_id}/labels/1", json=body).json().get("revision")
            for path in (
                f"pulse?clip=1&frame={frame_id}",
                f"clips/1?since={revision}",
                f"frames/{frame_id}/picture",
            ):
                client.get(f"/api/{path}")
            client.get("/api/clips" if editor == 1 else f"/api/frames/{frame_id}/candidates/1")
    return statuses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--clips", type=int, default=1620)
    parser.add_argument("--repeats", type=int, default=40)
    options, faults, rows = parser.parse_args(), [], []
    with tempfile.TemporaryDirectory() as scratch:
        masks = build(project := Path(scratch) / "project", options.clips)
        with server_process(project) as (_, url), launched() as browser:
            context = browser.new_context(viewport={"width": 1440, "height": 900})
            context.add_init_script(STOPWATCH)
            tab, opens = Tab(context, url, faults).open(), []
            for _ in range(options.repeats // 2):
                tab.page.reload()
                opens += tab.page.wait_for_function("() => times.list[0] && times.list").json_value()
            rows.append((f"open the list of {options.clips:,} clips", opens, 1000))
            rows.append(("click to mask, 720p", time_clicks(tab, masks, options.repeats), 150))
            for name, clip_id, shape in [("720p", HD_CLIP, HD), ("4K, ten objects", UHD_CLIP, UHD)]:
                steps, saves = time_editor(tab, clip_id, shape, options.repeats)
                rows += [(f"step a frame, {name}", steps, 50), (f"save a stroke, {name}", saves, 100)]
            with ThreadPoolExecutor(EDITORS) as pool:
                answers = pool.map(lambda editor: edit_flat_out(url, editor, masks), range(EDITORS))
                statuses = [status for answer in answers for status in answer]

    print(f"{options.clips:,} clips, {options.clips * FRAMES_PER_CLIP:,} frames")
    print(f"{'':34}{'median ms':>10}{'95% ms':>9}{'target':>8}{'95% / target':>14}")
    for name, times, target in rows:
        median, high = np.percentile(times, [50, 95])
        print(f"{name:34}{median:10.0f}{high:9.0f}{target:8}{high / target:14.2f}")
        faults += [f"{name} misses its target"] * int(high > target)
    errors = [f"status {status}" for status in statuses if status != 200]
    print(f"{EDITORS} editors at once: {len(errors)} errors in {len(statuses):,} requests")
    sys.exit("\n".join(faults + errors) or 0)


if __name__ == "__main__":
    main()
