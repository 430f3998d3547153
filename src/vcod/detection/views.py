"""Frames made ready for the network: resized, with their motion, and told apart at scene cuts."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from vcod.arrays import Pixels
from vcod.media.frame import Frame
from vcod.models.architecture import Architecture
from vcod.models.cues import pair_cues, resize, still_cues, thumbnail
from vcod.models.cuts import is_cut
from vcod.models.motion import Motion, estimate_motion
from vcod.overlap import in_order

# One thread of optical flow keeps up with about four of the network, and it takes several to feed a GPU.
_FLOW_THREADS = min(4, max(1, (os.cpu_count() or 1) // 4))


class View(NamedTuple):
    frame: Frame
    pixels: Pixels
    """At the network's size."""
    cues: Pixels
    motion: Motion | None = None
    """None at the start of a scene."""
    previous: Pixels | None = None
    """The whole frame that it moved from."""


def views_of(frames: Iterable[Frame], architecture: Architecture, stills: bool) -> Iterator[View]:
    alone = map(partial(_alone, architecture, stills), frames)
    return alone if stills else in_order(_with_motion, pairwise(chain([None], alone)), _FLOW_THREADS)


def batches(views: Iterable[View], size: int) -> Iterator[list[View]]:
    """Up to `size` consecutive views of one scene."""
    batch: list[View] = []
    for view in views:
        if batch and not view.motion:
            yield batch
            batch = []
        batch.append(view)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


def _alone(architecture: Architecture, is_still: bool, frame: Frame) -> View:
    pixels = resize(frame.pixels, architecture.input_size(*frame.pixels.shape[:2], still=is_still))
    return View(frame, pixels, still_cues(thumbnail(pixels)))


def _with_motion(pair: tuple[View | None, View | None]) -> View:
    earlier, view = pair
    assert view
    if earlier is None or earlier.cues.shape != view.cues.shape:
        return view
    before, now = (one.cues[..., :3].copy() for one in (earlier, view))
    if is_cut(before, now, motion := estimate_motion(before, now)):
        return view
    return view._replace(cues=pair_cues(before, now, motion), motion=motion, previous=earlier.frame.pixels)
