"""What is known of one frame once its objects have ids, whoever gave them."""

from dataclasses import dataclass

from vcod.detection.clock import seconds_between
from vcod.detection.objects import Blob
from vcod.media.frame import Frame

LONGEST_GAP_SECONDS = 1.0


@dataclass(frozen=True, eq=False)
class Findings:
    frame: Frame
    objects: dict[int, Blob]
    """By id, from 1."""
    starts_scene: bool
    clock_seconds: float
    """When the overlay video shows this frame."""


def has_left(last_seen_seconds: float, now_seconds: float) -> bool:
    """Whether an object that is missing now has been away for more than a short gap."""
    return seconds_between(last_seen_seconds, now_seconds) > LONGEST_GAP_SECONDS
