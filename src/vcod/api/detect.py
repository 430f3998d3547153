"""Finding camouflaged objects, from inputs to report."""

from collections.abc import Iterable
from functools import partial
from importlib.util import find_spec
from inspect import signature
from pathlib import Path
from typing import Any, Literal

from vcod.detection.detector import Detector
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.sampling import rate_of
from vcod.media.source import DEFAULT_FPS
from vcod.pipeline.batch import Results, in_turn, run_batch
from vcod.pipeline.detect_clip import ClipOptions, detect_clip, detect_work
from vcod.pipeline.inputs.opening import Input, open_inputs
from vcod.progress import Progress, silent
from vcod.runtime.devices import choose_device


def detect(
    inputs: Input | Iterable[Input],
    out: PathLike,
    *,
    detector: Detector | None = None,
    fps: float | Literal["all"] = DEFAULT_FPS,
    stills: bool = False,
    events_only: bool = False,
    ray: bool | str = False,
    progress: Progress = silent,
    **settings: Any,
) -> Results:
    """Find camouflaged objects, and write masks, overlay videos, events and a report into `out`.

    An input that cannot be read is logged and listed in the result's `failures`, and the rest go on. The same
    call again skips the clips that are finished, and goes on with one that was interrupted.

    Args:
        inputs: Videos, images, folders, data sets, or uint8 RGB arrays shaped ([frames,] height, width, 3).
        detector: One that is made already, in place of `settings`.
        fps: The rate at which videos are sampled.
        stills: The images in a folder or array are unrelated, and not the frames of a clip.
        events_only: Write no PNGs and no overlay videos.
        ray: Spread the clips over the Ray cluster at this address. True takes the cluster that this machine
            is part of, or starts one on it.
        settings: The arguments of a `Detector`, such as `mode`, `weights`, `threshold` and `ignore`.
    """
    accepted = signature(Detector).parameters
    if unknown := settings.keys() - accepted.keys():
        own = [name for name in signature(detect).parameters if name != "settings"]
        raise TypeError(f"detect() has no argument {min(unknown)!r}: it takes {', '.join([*own, *accepted])}")
    if detector is None:
        detector = Detector(**settings)
    elif not isinstance(detector, Detector):
        raise VcodError(
            f"detector is a vcod.Detector, not {type(detector).__name__}: a network goes in model="
        )
    elif settings:
        raise VcodError(f"a detector has its own {min(settings)}: give that to vcod.Detector instead")
    options = ClipOptions(Path(out), rate_of(fps), events_only)
    if not ray:
        choose_device(detector.settings.device)  # A wrong one is refused before anything is written.
        run = in_turn(partial(detect_clip, detector, options), progress)
    elif detector.is_custom:
        raise VcodError("a cluster's workers cannot load your own model or tracker: leave out ray")
    elif not find_spec("ray"):
        raise VcodError('a cluster needs Ray: install vcod with that extra, as in pip install ".[ray]"')
    else:
        from vcod.pipeline.cluster import on_cluster

        run = on_cluster(None if ray is True else ray, detector.settings, options, progress)
    work = detect_work(detector, options)
    return run_batch(open_inputs(inputs, stills=stills), options.out, work, run, progress)
