"""What a detector says of one frame."""

from dataclasses import dataclass

from vcod.arrays import Probability
from vcod.media.frame import Frame


@dataclass(frozen=True, eq=False)
class Prediction:
    frame: Frame
    probability: Probability
    """At the frame's size, never stretched."""
    starts_scene: bool
    """Nothing before this frame bears on it: it is the first, a still, or follows a cut."""
