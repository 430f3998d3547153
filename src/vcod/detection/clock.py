"""Time within a clip. Limits are in seconds, so that they hold at any sampling rate."""

from vcod.media.frame import Frame

# Images have no times, so they are taken to follow each other at the paper's rate.
IMAGES_PER_SECOND = 6
_LONGEST_GAP_SECONDS = 1


class Clock:
    """Give it every frame of one clip, in order."""

    def __init__(self) -> None:
        self._position = 0

    def tick(self, frame: Frame) -> float:
        """The frame's time in seconds: its own, or one that follows from its place among those read."""
        self._position += 1
        return (self._position - 1) / IMAGES_PER_SECOND if frame.time_seconds is None else frame.time_seconds


def seconds_between(earlier_seconds: float, later_seconds: float) -> float:
    """Rounded, so that a limit of whole frames does not depend on floating point or a container's ticks."""
    return round(later_seconds - earlier_seconds, 2)


def has_left(last_seen_seconds: float, now_seconds: float) -> bool:
    """Whether an object that is missing now has been away for more than a short gap."""
    return seconds_between(last_seen_seconds, now_seconds) > _LONGEST_GAP_SECONDS
