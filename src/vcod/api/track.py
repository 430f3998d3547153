"""Following marked objects, from input to report."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from typing import Literal

from vcod.files import PathLike
from vcod.media.sampling import rate_of
from vcod.media.source import DEFAULT_FPS
from vcod.pipeline.batch import Results, in_turn, run_batch
from vcod.pipeline.inputs.opening import Input, open_inputs
from vcod.pipeline.jobs import Work
from vcod.pipeline.track_clip import check_prompts, only_clip, track_clip
from vcod.progress import Progress, silent
from vcod.runtime.devices import choose_device
from vcod.runtime.sam2 import DEFAULT_SIZE
from vcod.tracking import ObjectTracker
from vcod.tracking.marks import Mark, gather_prompts
from vcod.tracking.segmenter import open_tracker


def track(
    clip: Input | Iterable[Input],
    out: PathLike,
    marks: Iterable[Mark],
    *,
    fps: float | Literal["all"] = DEFAULT_FPS,
    tracker: str | Path | ObjectTracker = "tiny",
    size: int = DEFAULT_SIZE,
    device: str = "auto",
    progress: Progress = silent,
) -> Results:
    """Follow marked objects both ways, and write indexed masks, an overlay video, events and a report.

    Args:
        clip: One video, folder of frames or image, or uint8 RGB arrays shaped ([frames,] height, width, 3).
        marks: Masks, boxes and points, on any frames and for any number of objects.
        fps: The rate at which a video is sampled. Marked frames are always taken.
        tracker: The size of SAM 2.1 (`tiny`, `small`, `base-plus` or `large`), a folder of its weights, or
            your own `ObjectTracker`.
        size: The side in pixels to which the window around each object is scaled.
    """
    out, marks, rate = Path(out), list(marks), rate_of(fps)
    prompts, found = gather_prompts(marks), open_inputs(clip)
    check_prompts(prompts, only_clip(found))
    process = partial(
        track_clip, open_tracker(tracker, size, choose_device(device)), marks, prompts, out, rate
    )
    return run_batch(found, out, Work("track", "track", "track"), in_turn(process, progress), progress)
