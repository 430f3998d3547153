"""OSCNet on each frame as it arrives, with what the frame before left behind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vcod.arrays import Floats
from vcod.detection.observation import Observation
from vcod.detection.views import batches, views_of
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.models.checkpoint import open_checkpoint
from vcod.models.cues import pair_cues, resize, still_cues, thumbnail
from vcod.models.devices import choose_device
from vcod.models.motion import estimate_motion
from vcod.models.runtime import Precision, Runtime, open_runtime
from vcod.overlap import reading_ahead
from vcod.tracking.windows import window_around

# Enough for a window of a few object lengths, at a third of a frame's cost.
_CLOSE_SIDE = 280
# In object lengths. The object then covers a few percent of the window, which the detector knows best.
_CLOSE_MARGIN = 1.5
_LARGEST_CLOSE_SHARE = 0.15
# About the median in the training stills.
_USUAL_OBJECT_SHARE = 0.1


def close_window(box: Box, shape: tuple[int, ...]) -> Box | None:
    """The window for a closer look at an object, unless it would show nothing new."""
    window = window_around(box, shape, _CLOSE_MARGIN)
    return window if window.area < _LARGEST_CLOSE_SHARE * shape[0] * shape[1] else None


class Observer:
    """`precision` applies to clips. Stills have no frame rate to keep, so they never run on integers."""

    def __init__(
        self,
        weights: str | Path = "small",
        device: str = "auto",
        backbone: str | Path | None = None,
        precision: Precision = "half",
    ) -> None:
        self.checkpoint, self.device = open_checkpoint(weights), choose_device(device)
        self._backbone, self._precision = backbone, precision
        self._opened: dict[Precision, Runtime] = {}

    def runtime(self, *, stills: bool = False) -> Runtime:
        """Loaded on first use."""
        precision = "half" if stills and self._precision == "integer" else self._precision
        if precision not in self._opened:
            self._opened[precision] = open_runtime(self.checkpoint, self.device, self._backbone, precision)
        return self._opened[precision]

    def observe(
        self, frames: Iterable[Frame], *, stills: bool = False, after: Frame | None = None
    ) -> Iterator[Observation]:
        """One observation for each frame, in order.

        Args:
            stills: No frame bears on another.
            after: The frame before the first, to go on with a clip that was left there.
        """
        earlier = [after] if after and not stills else []
        return islice(self._observe(chain(earlier, frames), stills), len(earlier), None)

    def look_closer(self, observation: Observation, window: Box) -> tuple[Floats, float]:
        """The logits over a window of the frame, and the presence in it."""
        architecture = self.checkpoint.architecture.model_copy(update={"side": _CLOSE_SIDE})
        size = architecture.input_size(int(window.height), int(window.width))
        pixels = resize(observation.frame.pixels[window.window], size)
        now = thumbnail(pixels)
        cues = still_cues(now)
        if (earlier := observation.earlier_view(window)) is not None:
            before = thumbnail(resize(earlier, size))
            cues = pair_cues(before, now, estimate_motion(before, now))
        [logits], [presence], _ = self.runtime().run([pixels], [cues], ())
        return logits, presence

    def _observe(self, frames: Iterable[Frame], stills: bool) -> Iterator[Observation]:
        memory: Sequence[Any] = ()
        with reading_ahead(views_of(frames, self.checkpoint.architecture, stills)) as views:
            runtime = self.runtime(stills=stills)
            for batch in batches(views, runtime.batch_size):
                maps, presences, memory = runtime.run(
                    [view.pixels for view in batch],
                    [view.cues for view in batch],
                    memory if batch[0].motion else (),
                )
                for view, logits, presence in zip(batch, maps, presences, strict=True):
                    if stills:
                        logits, presence = self._with_second_opinion(view.frame, logits, presence)
                    yield Observation(view.frame, logits, presence, view.cues, view.motion, view.previous)

    def _with_second_opinion(self, frame: Frame, logits: Floats, presence: float) -> tuple[Floats, float]:
        """A still has no motion to vouch for it. What is really there is also there mirrored and smaller."""
        size = self.checkpoint.architecture.input_size(*frame.pixels.shape[:2])
        pixels = cv2.flip(resize(frame.pixels, size), 1)
        [second], [second_presence], _ = self.runtime(stills=True).run(
            [pixels], [still_cues(thumbnail(pixels))], ()
        )
        mirrored = cv2.resize(cv2.flip(second, 1), logits.shape[::-1])
        # A picture has many more places for a small false blob than for a large one, so the odds are
        # divided by how many patches like the one that both looks agree on fit in a usual object.
        agreed_share = max(float(np.mean((logits > 0) & (mirrored > 0))), 1 / logits.size)
        doubt = max(0, math.log(_USUAL_OBJECT_SHARE / agreed_share))
        return (2 * logits + mirrored) / 3, (presence + second_presence) / 2 - doubt
