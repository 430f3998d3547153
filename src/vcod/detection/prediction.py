"""What a detector says of one frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Probability
from vcod.media.frame import Frame


@dataclass(frozen=True, eq=False)
class Prediction:
    frame: Frame
    probability: Probability
    """At the frame's size, never stretched."""
    starts_scene: bool
    """Nothing before this frame bears on it: it is the first, a still, or follows a cut."""
    owners: NDArray[np.int32] | None = None
    """If the detector follows objects: each pixel's, by a key that holds through the clip, or 0."""
