"""OSCNet on each frame as it arrives, with what the frame before left behind."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vcod.arrays import Floats
from vcod.detection.gaze import Gaze
from vcod.detection.observation import Observation
from vcod.detection.views import View, batches, views_of
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.models.checkpoint import open_checkpoint
from vcod.models.compiled import GlancingRuntime
from vcod.models.cues import pair_cues, resize, still_cues, thumbnail
from vcod.models.devices import choose_device
from vcod.models.motion import estimate_motion
from vcod.models.runtime import Runtime, open_runtime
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
    """
    Args:
        exact: Compute in float32.
        glances: Let a CPU encode only part of most frames of a clip, as `Gaze` chooses.
    """

    def __init__(
        self,
        weights: str | Path = "small",
        device: str = "auto",
        backbone: str | Path | None = None,
        *,
        exact: bool = False,
        glances: bool = False,
    ) -> None:
        self.checkpoint, self.device = open_checkpoint(weights), choose_device(device)
        self._backbone, self._exact = backbone, exact
        self._glances = glances and self.device == "cpu" and self.checkpoint.architecture.encoder == "dinov2"

    @cached_property
    def runtime(self) -> Runtime:
        if self._glances:
            return GlancingRuntime(self.checkpoint, self._backbone, exact=self._exact)
        return open_runtime(self.checkpoint, self.device, self._backbone, exact=self._exact)

    def observe(
        self,
        frames: Iterable[Frame],
        *,
        stills: bool = False,
        after: Frame | None = None,
        gaze: Gaze | None = None,
    ) -> Iterator[Observation]:
        """One observation for each frame, in order.

        Args:
            stills: No frame bears on another.
            after, gaze: To go on with a clip: the frame that was observed last, and the gaze that saw it.
        """
        earlier = [after] if after and not stills else []
        with reading_ahead(views_of(chain(earlier, frames), self.checkpoint.architecture, stills)) as views:
            if isinstance(self.runtime, GlancingRuntime) and not stills:
                gaze = gaze or Gaze()
                for view in islice(views, len(earlier), None):
                    [logits], [presence], _ = gaze.look(self.runtime, view)
                    yield Observation(view.frame, logits, presence, view.cues, view.motion, view.previous)
            else:
                yield from islice(self._observe_whole(views, stills), len(earlier), None)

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
        [logits], [presence], _ = self.runtime.run([pixels], [cues], ())
        return logits, presence

    def _observe_whole(self, views: Iterable[View], stills: bool) -> Iterator[Observation]:
        memory: Sequence[Any] = ()
        for batch in batches(views, self.runtime.batch_size):
            maps, presences, memory = self.runtime.run(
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
        [second], [second_presence], _ = self.runtime.run([pixels], [still_cues(thumbnail(pixels))], ())
        mirrored = cv2.resize(cv2.flip(second, 1), logits.shape[::-1])
        # A picture has many more places for a small false blob than for a large one, so the odds are
        # divided by how many patches like the one that both looks agree on fit in a usual object.
        agreed_share = max(float(np.mean((logits > 0) & (mirrored > 0))), 1 / logits.size)
        doubt = max(0, math.log(_USUAL_OBJECT_SHARE / agreed_share))
        return (2 * logits + mirrored) / 3, (presence + second_presence) / 2 - doubt
