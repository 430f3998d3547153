"""Frames made ready for the network: resized, with their motion, and told apart at scene cuts."""

import os
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from vcod.arrays import Floats, Pixels
from vcod.concurrency import parallel_map
from vcod.detection.frame_output import FrameOutput
from vcod.media.frame import Frame
from vcod.media.resizing import resize
from vcod.models.architecture import Architecture
from vcod.motion.cues import cues_after, still_cues, thumbnail
from vcod.motion.flow import Motion

# One thread of optical flow keeps up with about four of the network, and it takes several to feed a GPU.
_FLOW_THREADS = min(4, max(1, (os.cpu_count() or 1) // 4))


class PreparedFrame(NamedTuple):
    frame: Frame
    pixels: Pixels
    """At the network's size."""
    cues: Pixels
    """(rows, columns, 8), from `vcod.motion.cues`."""
    motion: Motion | None = None
    """None at the start of a scene."""
    previous: Pixels | None = None
    """The whole frame that it moved from."""

    def output(self, logits: Floats, presence: float) -> FrameOutput:
        return FrameOutput(self.frame, logits, presence, self.cues, self.motion, self.previous)


def prepare(frames: Iterable[Frame], architecture: Architecture, stills: bool) -> Iterator[PreparedFrame]:
    alone = map(partial(_alone, architecture, stills), frames)
    return (
        alone
        if stills
        else parallel_map(_with_motion, pairwise(chain([None], alone)), _FLOW_THREADS, items_per_thread=1)
    )


def batches(frames: Iterable[PreparedFrame], size: int) -> Iterator[list[PreparedFrame]]:
    """Up to `size` consecutive frames of one scene."""
    batch: list[PreparedFrame] = []
    for prepared in frames:
        if batch and not prepared.motion:
            yield batch
            batch = []
        batch.append(prepared)
        if len(batch) == size:
            yield batch
            batch = []
    if batch:
        yield batch


def _alone(architecture: Architecture, is_still: bool, frame: Frame) -> PreparedFrame:
    pixels = resize(frame.pixels, architecture.input_size(*frame.pixels.shape[:2], still=is_still))
    return PreparedFrame(frame, pixels, still_cues(thumbnail(pixels, architecture.cue_patch_size)))


def _with_motion(pair: tuple[PreparedFrame | None, PreparedFrame | None]) -> PreparedFrame:
    earlier, prepared = pair
    assert prepared
    if earlier is None:
        return prepared
    cues, motion = cues_after(*(one.cues[..., :3].copy() for one in (earlier, prepared)))
    return prepared._replace(cues=cues, motion=motion, previous=earlier.frame.pixels if motion else None)
