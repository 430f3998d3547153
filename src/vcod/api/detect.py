"""Finding camouflaged objects, from inputs to report."""

from collections.abc import Iterable, Sequence
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from vcod.detection.settings import Mode, Settings
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.masks.boxes import Box
from vcod.media.source import DEFAULT_FPS
from vcod.pipeline.batch import Results, in_turn, run_batch
from vcod.pipeline.detect_clip import detect_clip
from vcod.pipeline.inputs.opening import Input, open_inputs
from vcod.pipeline.jobs import Work
from vcod.progress import Progress, silent


def detect(
    inputs: Input | Iterable[Input],
    out: PathLike,
    *,
    mode: Mode = "best",
    fps: float | Literal["all"] = DEFAULT_FPS,
    stills: bool = False,
    weights: str | Path = "small",
    backbone: str | Path | None = None,
    tracker: str | Path = "small",
    device: str = "auto",
    exact: bool = False,
    threshold: float = 0.5,
    ignore: Sequence[tuple[float, float, float, float]] = (),
    events_only: bool = False,
    ray: bool | str = False,
    progress: Progress = silent,
) -> Results:
    """Find camouflaged objects, and write masks, overlay videos, events and a report into `out`.

    An input that cannot be read is logged and listed in the result's `failures`, and the rest go on. The same
    call again skips the clips that are finished, and goes on with one that was interrupted.

    Args:
        inputs: Videos, images, folders, data sets, or uint8 RGB arrays shaped ([frames,] height, width, 3).
        mode: `best` follows objects through the clip. `fast` answers each frame from the past alone. `pairs`
            is the network alone, as the paper runs it.
        fps: The rate at which videos are sampled.
        stills: The images in a folder or array are unrelated, and not the frames of a clip.
        weights: The name of shipped weights, or the path of your own.
        backbone: A folder with the pretrained backbone, for a machine that cannot reach the hub.
        tracker: For `best`: a SAM 2.1 model, as for `track`.
        exact: Run the detector in float32 on the whole of every frame, changed or not.
        threshold: The probability from which a pixel belongs to an object. The PNGs do not depend on it.
        ignore: Regions (x, y, width, height), in pixels, that play no part. Their probability is 0.
        events_only: Write no PNGs and no overlay videos.
        ray: Spread the clips over the Ray cluster at this address. True takes the cluster that this machine
            is part of, or starts one on it.
    """
    out = Path(out)
    settings = Settings(
        mode=mode,
        fps=None if fps == "all" else fps,
        weights=weights,
        backbone=backbone,
        tracker=tracker,
        device=device,
        exact=exact,
        threshold=threshold,
        ignore=tuple(Box(*region) for region in ignore),
        events_only=events_only,
    )
    work = Work("detect", settings.identity(), settings.identity_in_version_1(), (device, events_only))
    if ray:
        if not find_spec("ray"):
            raise VcodError('a cluster needs Ray: install vcod with that extra, as in pip install ".[ray]"')
        from vcod.pipeline.cluster import on_cluster

        run = on_cluster(None if ray is True else ray, settings, out, progress)
    else:
        run = in_turn(partial(detect_clip, settings.detector(), settings, out), progress)
    return run_batch(open_inputs(inputs, stills=stills), out, work, run, progress)
