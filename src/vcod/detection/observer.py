"""OSCNet on each frame as it arrives, with what the frame before left behind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Mask, Pixels
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.models.checkpoint import open_checkpoint
from vcod.models.cues import RELATIVE_SPEED, pair_cues, resize, still_cues, thumbnail
from vcod.models.cuts import is_cut
from vcod.models.devices import choose_device
from vcod.models.motion import Motion, estimate_motion
from vcod.models.runtime import Runtime, open_runtime
from vcod.overlap import reading_ahead
from vcod.tracking.windows import window_around

# Enough for a window of a few object lengths, at a third of a frame's cost.
_CLOSE_SIDE = 280
# In object lengths. The object then covers a few percent of the window, which the detector knows best.
_CLOSE_MARGIN = 1.5
_LARGEST_CLOSE_SHARE = 0.15
_FULL_CONTRAST = 64
# About the median in the training stills.
_USUAL_OBJECT_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Observation:
    frame: Frame
    logits: Floats
    """Where the object is if there is one, over the whole frame at a low resolution."""
    presence: float
    """The logit of there being an object."""
    cues: NDArray[np.uint8]
    motion: Motion | None = None
    """At the cues' size. None at the start of a scene."""
    previous: Pixels | None = None
    """The frame that it moved from."""

    @property
    def starts_scene(self) -> bool:
        return self.motion is None

    def camera_shift(self, box: Box) -> tuple[int, int]:
        """How far across and down from here the ground at a box was in the frame before, in pixels."""
        assert self.motion
        x, y, width, height = box.rescaled(self.frame.pixels.shape, self.cues.shape)
        cell = int(x + width / 2), int(y + height / 2)
        scale = np.divide(self.frame.pixels.shape[1::-1], self.cues.shape[1::-1])
        across, down = np.rint((self.motion.camera[cell[::-1]] - cell) * scale)
        return int(across), int(down)

    def motion_of(self, box: Box, patch: Mask) -> float:
        """`motion_contrast` of a mask, given as its part inside a box in the frame's pixels."""
        region = np.zeros(self.cues.shape[:2], bool)
        place = region[box.rescaled(self.frame.pixels.shape, region.shape).window]
        place[:] = (
            cv2.resize(patch.astype(np.float32), place.shape[::-1], interpolation=cv2.INTER_AREA) >= 0.5
        )
        return motion_contrast(self.cues[..., RELATIVE_SPEED], region)


def motion_contrast(speed: NDArray[np.uint8], region: Mask) -> float:
    """From 0 to 1: how much faster than its surroundings a region moves against the camera."""
    reach = 2 * round(float(region.sum()) ** 0.5 / 2) + 9
    around = cv2.dilate(region.view(np.uint8), np.ones((reach, reach), np.uint8)).view(bool) & ~region
    if not (region.any() and around.any()):
        return 0
    return float(np.clip((speed[region].mean() - speed[around].mean()) / _FULL_CONTRAST, 0, 1))


def close_window(box: Box, shape: tuple[int, ...]) -> Box | None:
    """The window for a closer look at an object, unless it would show nothing new."""
    window = window_around(box, shape, _CLOSE_MARGIN)
    return window if window.area < _LARGEST_CLOSE_SHARE * shape[0] * shape[1] else None


def chance(logit: float) -> float:
    return (1 + math.tanh(logit / 2)) / 2


class Observer:
    def __init__(
        self, weights: str | Path = "small", device: str = "auto", backbone: str | Path | None = None
    ) -> None:
        self.checkpoint = open_checkpoint(weights)
        self.device, self._backbone = choose_device(device), backbone

    @cached_property
    def runtime(self) -> Runtime:
        return open_runtime(self.checkpoint, self.device, self._backbone)

    def observe(self, frames: Iterable[Frame], *, stills: bool = False) -> Iterator[Observation]:
        """One observation for each frame, in order. With `stills`, no frame bears on another."""
        memory: Sequence[Any] = ()
        with reading_ahead(self._prepare(frames, stills)) as prepared:
            for frame, pixels, cues, motion, previous in prepared:
                logits, presence, memory = self.runtime.step(pixels, cues, memory if motion else ())
                if stills:
                    logits, presence = self._with_second_opinion(frame, logits, presence)
                yield Observation(frame, logits, presence, cues, motion, previous)

    def look_closer(self, observation: Observation, window: Box) -> tuple[Floats, float]:
        """The logits over a window of the frame, and the presence in it."""
        architecture = self.checkpoint.architecture.model_copy(update={"side": _CLOSE_SIDE})
        size = architecture.input_size(int(window.height), int(window.width))
        pixels = resize(observation.frame.pixels[window.window], size)
        now = thumbnail(pixels)
        cues = still_cues(now)
        if (earlier := _earlier_view(observation, window)) is not None:
            before = thumbnail(resize(earlier, size))
            cues = pair_cues(before, now, estimate_motion(before, now))
        logits, presence, _ = self.runtime.step(pixels, cues, ())
        return logits, presence

    def _with_second_opinion(self, frame: Frame, logits: Floats, presence: float) -> tuple[Floats, float]:
        """A still has no motion to vouch for it. What is really there is also there mirrored and smaller."""
        size = self.checkpoint.architecture.input_size(*frame.pixels.shape[:2])
        pixels = cv2.flip(resize(frame.pixels, size), 1)
        second = self.runtime.step(pixels, still_cues(thumbnail(pixels)), ())
        mirrored = cv2.resize(cv2.flip(second.logits, 1), logits.shape[::-1])
        # A picture has many more places for a small false blob than for a large one, so the odds are
        # divided by how many patches like the one that both looks agree on fit in a usual object.
        agreed_share = max(float(np.mean((logits > 0) & (mirrored > 0))), 1 / logits.size)
        doubt = max(0, math.log(_USUAL_OBJECT_SHARE / agreed_share))
        return (2 * logits + mirrored) / 3, (presence + second.presence) / 2 - doubt

    def _prepare(
        self, frames: Iterable[Frame], stills: bool
    ) -> Iterator[tuple[Frame, Pixels, Pixels, Motion | None, Pixels | None]]:
        """Each frame with the network's input and cues and, within a scene, its motion and the last frame."""
        before: Pixels | None = None
        previous: Pixels | None = None
        for frame in frames:
            height, width = frame.pixels.shape[:2]
            pixels = resize(
                frame.pixels, self.checkpoint.architecture.input_size(height, width, still=stills)
            )
            now = thumbnail(pixels)
            if (
                stills
                or before is None
                or before.shape != now.shape
                or is_cut(before, now, motion := estimate_motion(before, now))
            ):
                yield frame, pixels, still_cues(now), None, None
            else:
                yield frame, pixels, pair_cues(before, now, motion), motion, previous
            before, previous = now, frame.pixels


def _earlier_view(observation: Observation, window: Box) -> Pixels | None:
    """The same ground in the frame before, wherever the camera had it."""
    if observation.previous is None:
        return None
    across, down = observation.camera_shift(window)
    centre = window.x + across + (window.width - 1) / 2, window.y + down + (window.height - 1) / 2
    return cv2.getRectSubPix(observation.previous, (int(window.width), int(window.height)), centre)
