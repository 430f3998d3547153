"""A network on each frame as it arrives, with what the frame before left behind."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from typing import Any, NamedTuple

import cv2
import numpy as np

from vcod.arrays import Floats, Pixels
from vcod.concurrency import reading_ahead
from vcod.detection.frame_output import FrameOutput
from vcod.detection.preprocess import PreparedFrame, batches, prepare
from vcod.detection.settings import Settings
from vcod.detection.token_selection import TokenSelector
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.media.resizing import resize
from vcod.models.architecture import Architecture
from vcod.models.checkpoint import open_checkpoint
from vcod.motion.cues import pair_cues, still_cues, thumbnail
from vcod.motion.flow import estimate_motion
from vcod.runtime.base import Runtime, SparseRuntime
from vcod.runtime.opening import open_runtime
from vcod.tracking.windows import window_around

# Enough for a crop of a few object lengths, at a third of a frame's cost.
_CROP_SIDE = 280
# In object lengths. The object then covers a few percent of the crop, which the network knows best.
_CROP_MARGIN = 1.5
_LARGEST_CROP_SHARE = 0.15
# About the median in the training stills.
_USUAL_OBJECT_SHARE = 0.1


class CropOutput(NamedTuple):
    window: Box
    """In the frame's pixels."""
    logits: Floats
    """(rows, columns), stretched over the window."""
    presence: float
    """The logit of there being an object in it."""


class Predictor(ABC):
    def __init__(self, architecture: Architecture) -> None:
        self._architecture = architecture

    def predict(
        self,
        frames: Iterable[Frame],
        *,
        stills: bool = False,
        after: Frame | None = None,
        selector: TokenSelector | None = None,
    ) -> Iterator[FrameOutput]:
        """One output for each frame, in order.

        Args:
            stills: No frame bears on another.
            after, selector: To go on with a clip: its last frame so far, and the selector that saw it.
        """
        earlier = [after] if after and not stills else []
        with reading_ahead(prepare(chain(earlier, frames), self._architecture, stills)) as prepared:
            yield from self._outputs(prepared, len(earlier), stills, selector or TokenSelector())

    def refine(self, output: FrameOutput, box: Box) -> CropOutput | None:
        """Crop refinement: the output for an enlarged window around a box. None if that is no closer."""
        return None

    @abstractmethod
    def _outputs(
        self, frames: Iterable[PreparedFrame], known: int, stills: bool, selector: TokenSelector
    ) -> Iterator[FrameOutput]:
        """For all but the first `known` frames, which only lead up to the others."""


class OSCNetPredictor(Predictor):
    def __init__(self, settings: Settings) -> None:
        self._settings, self._checkpoint = settings, open_checkpoint(settings.weights)
        super().__init__(self._checkpoint.architecture)

    @cached_property
    def runtime(self) -> Runtime:
        return open_runtime(
            self._checkpoint, self._settings.device, self._settings.backbone, exact=self._settings.exact
        )

    def refine(self, output: FrameOutput, box: Box) -> CropOutput | None:
        height, width = output.frame.pixels.shape[:2]
        window = window_around(box, (height, width), _CROP_MARGIN)
        if window.area >= _LARGEST_CROP_SHARE * height * width:
            return None
        smaller = self._architecture.model_copy(update={"side": _CROP_SIDE})
        size = smaller.input_size(int(window.height), int(window.width))
        earlier = output.earlier_view(window)
        previous = None if earlier is None else resize(earlier, size)
        crop = resize(output.frame.pixels[window.window], size)
        return CropOutput(window, *self._run_alone(crop, previous))

    def _outputs(
        self, frames: Iterable[PreparedFrame], known: int, stills: bool, selector: TokenSelector
    ) -> Iterator[FrameOutput]:
        if stills or not (self._settings.saves_work and isinstance(self.runtime, SparseRuntime)):
            yield from islice(self._full_passes(frames, stills), known, None)
            return
        for one in islice(frames, known, None):
            [logits], [presence], _ = selector.run(self.runtime, one)
            yield one.output(logits, presence)

    def _full_passes(self, frames: Iterable[PreparedFrame], stills: bool) -> Iterator[FrameOutput]:
        memory: Sequence[Any] = ()
        for batch in batches(frames, self.runtime.batch_size):
            pixels, cues = [one.pixels for one in batch], [one.cues for one in batch]
            maps, presences, memory = self.runtime.run(pixels, cues, memory if batch[0].motion else ())
            for one, logits, presence in zip(batch, maps, presences, strict=True):
                if stills:
                    logits, presence = self._with_flip(one.frame, logits, presence)
                yield one.output(logits, presence)

    def _with_flip(self, frame: Frame, logits: Floats, presence: float) -> tuple[Floats, float]:
        """Flip augmentation. A still has no motion to vouch for it, but a real object survives mirroring."""
        pixels = resize(frame.pixels, self._architecture.input_size(*frame.pixels.shape[:2]))
        second, second_presence = self._run_alone(cv2.flip(pixels, 1), None)
        mirrored = cv2.resize(cv2.flip(second, 1), logits.shape[::-1])
        # A picture has many more places for a small false blob than for a large one, so the odds are
        # divided by how many patches like the one that both passes agree on fit in a usual object.
        agreed_share = max(float(np.mean((logits > 0) & (mirrored > 0))), 1 / logits.size)
        penalty = max(0, math.log(_USUAL_OBJECT_SHARE / agreed_share))
        return (2 * logits + mirrored) / 3, (presence + second_presence) / 2 - penalty

    def _run_alone(self, pixels: Pixels, previous: Pixels | None) -> tuple[Floats, float]:
        """The logits and the presence for one input outside the stream. `previous` gives it motion cues."""
        now = thumbnail(pixels, self._architecture.cue_patch_size)
        before = None if previous is None else thumbnail(previous, self._architecture.cue_patch_size)
        cues = still_cues(now) if before is None else pair_cues(before, now, estimate_motion(before, now))
        [logits], [presence], _ = self.runtime.run([pixels], [cues], ())
        return logits, presence
