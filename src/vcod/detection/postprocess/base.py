"""From the network's outputs to probability maps. On its own, this is `pairs` mode."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Floats, Probability
from vcod.detection.frame_output import FrameOutput
from vcod.media.frame import Frame
from vcod.media.resizing import resize
from vcod.models.architecture import PRESENCE_GAIN


@dataclass(frozen=True, eq=False)
class Prediction:
    frame: Frame
    probability: Probability
    """(height, width), at the frame's size and never stretched."""
    starts_scene: bool
    """Nothing before this frame bears on it: it is the first, a still, or follows a cut."""
    owners: NDArray[np.int32] | None = None
    """(height, width), where objects are tracked: each pixel's key, which holds through the clip, or 0."""


class PostProcessor:
    """Turns one clip's outputs into predictions, one for each and in order.

    All that it remembers must be in its attributes, from which an interrupted run is restored.
    """

    def add(self, output: FrameOutput) -> Iterator[Prediction]:
        """The predictions that are now final."""
        yield prediction_of(output)

    def finish(self) -> Iterator[Prediction]:
        """Those that were still held back at the clip's end."""
        return iter(())


def prediction_of(output: FrameOutput) -> Prediction:
    """No pixel is likelier to be an object than the frame is to hold one."""
    logits = np.minimum(output.logits, PRESENCE_GAIN * output.presence)
    probability = as_probability(logits, output.frame.pixels.shape[:2])
    return Prediction(output.frame, probability, output.starts_scene)


def as_probability(logits: Floats, size: tuple[int, ...]) -> Probability:
    """The sigmoid in 8 bits, at (height, width)."""
    if logits.shape != size:
        # Enlarging logits places edges between cells, as in training. Beyond twofold, bytes do as well.
        logits = cv2.resize(logits, None, fx=2, fy=2)
    return resize(cv2.convertScaleAbs(np.tanh(logits / 2), alpha=127.5, beta=127.5), size, linear=True)
