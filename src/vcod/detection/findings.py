"""What is known of one frame once its objects have ids, whoever gave them."""

from dataclasses import dataclass

from vcod.detection.objects import Blob
from vcod.media.frame import Frame

# Images have no times, so they are taken to follow each other at the paper's rate.
IMAGES_PER_SECOND = 6
LONGEST_GAP_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Findings:
    frame: Frame
    objects: dict[int, Blob]
    """By id, from 1."""
    starts_scene: bool
    clock_seconds: float
    """When the overlay video shows this frame. See `clock_seconds`."""


def clock_seconds(frame: Frame, position: int) -> float:
    """The time of a video's frame, or for an image one that follows from its place among those read."""
    return position / IMAGES_PER_SECOND if frame.time_seconds is None else frame.time_seconds


def has_left(last_seen_seconds: float, now_seconds: float) -> bool:
    """Whether an object that is missing now has been away for more than a short gap."""
    return round(now_seconds - last_seen_seconds, 2) > LONGEST_GAP_SECONDS
