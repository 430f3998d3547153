"""Several objects, each with its own prompts, through frames in one direction."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TypeAlias

from vcod.media.frame import Frame
from vcod.tracking.prompts import Prompt
from vcod.tracking.protocol import ObjectTracker, Track
from vcod.tracking.segments import Segment

Prompts: TypeAlias = Mapping[int, Mapping[int, Prompt]]
"""By object id, then by source frame number."""


def propagate(
    tracker: ObjectTracker, frames: Iterable[Frame], prompts: Prompts
) -> Iterator[tuple[Frame, dict[int, Segment]]]:
    """Yield each frame with the segments, by id, of the objects that have been prompted so far.

    Give the frames in reverse to go backwards. Each prompt starts its object afresh. No object affects
    another, and no pass affects another. Work happens only when a frame is asked for: to cancel, stop asking.
    """
    followers: dict[int, Track] = {}
    for frame in frames:
        for object_id, by_frame in prompts.items():
            if prompt := by_frame.get(frame.number):
                followers[object_id] = tracker.follow(frame.pixels, prompt)
            elif object_id in followers:
                followers[object_id].step(frame.pixels)
        yield frame, {object_id: followers[object_id].latest for object_id in sorted(followers)}
