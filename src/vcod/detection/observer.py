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

from vcod.arrays import Floats, Pixels
from vcod.detection.cuts import is_cut
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.models.checkpoint import open_checkpoint
from vcod.models.cues import pair_cues, resize, still_cues, thumbnail
from vcod.models.devices import choose_device
from vcod.models.motion import Motion, estimate_motion
from vcod.models.runtime import Runtime, open_runtime
from vcod.overlap import reading_ahead

# Enough for a window of a few object lengths, at a third of a frame's cost.
_CLOSE_SIDE = 280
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
    if observation.motion is None or observation.previous is None:
        return None
    scale = np.divide(observation.previous.shape[1::-1], observation.cues.shape[1::-1])
    centre = np.array([window.x + (window.width - 1) / 2, window.y + (window.height - 1) / 2])
    cell = (centre / scale).astype(int)
    shift = np.rint((observation.motion.camera[cell[1], cell[0]] - cell) * scale)
    return cv2.getRectSubPix(observation.previous, (int(window.width), int(window.height)), centre + shift)
