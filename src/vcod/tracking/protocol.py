"""What detection, `vcod track` and labelling ask of a tracker. `Segmenter` is ours."""

from typing import Protocol, runtime_checkable

from vcod.arrays import Pixels
from vcod.masks.boxes import Box
from vcod.tracking.prompts import Prompt
from vcod.tracking.segments import Segment


class Track(Protocol):
    """One object, followed through frames in either direction. No track affects another."""

    latest: Segment
    """The object on the last frame, which at first is where the track started."""

    def step(self, pixels: Pixels) -> Segment:
        """The object on the next frame, which is (height, width, 3) uint8 RGB. It may be absent."""


@runtime_checkable
class ObjectTracker(Protocol):
    name: str
    """Recorded as the author of its masks."""

    def segment(self, pixels: Pixels, prompt: Prompt, window: Box | None = None) -> list[Segment]:
        """What the prompt may mean, likeliest first. A `window` is the part of the frame worth looking at."""

    def follow(self, pixels: Pixels, start: Prompt | Segment, *, searches: bool = True) -> Track:
        """Start a track on this frame. Unless it `searches`, it need not look far for a lost object."""
