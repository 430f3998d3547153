"""SAM 2.1 as an `ObjectTracker`."""

from pathlib import Path

from vcod.arrays import Pixels
from vcod.errors import VcodError
from vcod.runtime.sam2 import DEFAULT_SIZE, MODELS
from vcod.tracking.follower import Follower
from vcod.tracking.prompts import Prompt
from vcod.tracking.protocol import ObjectTracker
from vcod.tracking.sam2 import Sam2
from vcod.tracking.segments import Segment


class Segmenter(Sam2):
    name = "SAM 2.1"

    def follow(self, pixels: Pixels, start: Prompt | Segment, *, searches: bool = True) -> Follower:
        return Follower(self, pixels, start, searches=searches)


def open_tracker(
    tracker: str | Path | ObjectTracker, size: int = DEFAULT_SIZE, device: str = "auto"
) -> ObjectTracker:
    """A user's own as it is, or SAM 2.1 by its size or folder."""
    if isinstance(tracker, str | Path):
        return Segmenter(tracker, size, device)
    if not isinstance(tracker, ObjectTracker):
        raise VcodError(
            f"a tracker is one of {', '.join(MODELS)}, a folder, or an object with name, segment and follow, "
            f"not {tracker!r:.80}"
        )
    return tracker
