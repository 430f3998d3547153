"""Fast mode: OSCNet on each frame as it arrives, with what the frame before left behind."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vcod.arrays import Floats, Pixels, Probability
from vcod.detection.cuts import is_cut
from vcod.detection.prediction import Prediction
from vcod.media.frame import Frame
from vcod.models.checkpoint import open_checkpoint
from vcod.models.cues import pair_cues, resize, still_cues, thumbnail
from vcod.models.devices import choose_device
from vcod.models.motion import estimate_motion
from vcod.models.runtime import Runtime, open_runtime


class OnlineDetector:
    def __init__(
        self, weights: str | Path = "small", device: str = "auto", backbone: str | Path | None = None
    ) -> None:
        self.checkpoint = open_checkpoint(weights)
        self._device, self._backbone = choose_device(device), backbone

    @cached_property
    def runtime(self) -> Runtime:
        return open_runtime(self.checkpoint, self._device, self._backbone)

    def predict(self, frames: Iterable[Frame], *, stills: bool = False) -> Iterator[Prediction]:
        """One prediction for each frame, in order. With `stills`, no frame bears on another."""
        before: Pixels | None = None
        memory: Sequence[Any] = ()
        for frame in frames:
            size = frame.pixels.shape[:2]
            pixels = resize(frame.pixels, self.checkpoint.architecture.input_size(*size))
            now = thumbnail(pixels)
            cues = None
            if not stills and before is not None and before.shape == now.shape:
                motion = estimate_motion(before, now)
                if not is_cut(before, now, motion):
                    cues = pair_cues(before, now, motion)
            logits, memory = self.runtime.step(
                pixels, still_cues(now) if cues is None else cues, () if cues is None else memory
            )
            before = now
            yield Prediction(frame, _probability(logits, size), starts_scene=cues is None)


def _probability(logits: Floats, size: tuple[int, ...]) -> Probability:
    # Enlarging logits places edges between cells, as in training. Past twice their size, bytes do as well.
    logits = cv2.resize(logits, None, fx=2, fy=2)
    probability = cv2.convertScaleAbs(np.tanh(logits / 2), alpha=127.5, beta=127.5)
    shrinks = size[0] < probability.shape[0]
    return cv2.resize(probability, size[::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
