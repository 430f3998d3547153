"""Fast mode's memory. An animal that stops moving is still there, though two frames no longer show it."""

from dataclasses import dataclass, replace

import numpy as np

from vcod.arrays import Probability
from vcod.detection.clock import Clock, seconds_between
from vcod.detection.frame_output import FrameOutput
from vcod.detection.postprocess.blobs import Blob, find_blobs
from vcod.detection.repeats import times_of
from vcod.masks.boxes import Box
from vcod.tracking.appearance import Pattern

# Fewer would keep a leaf that stirred once.
_LEAST_MOVING_FRAMES = 3
_LEAST_MOTION, _LEAST_PRESENCE = 0.5, 3
# A mistake must not live for ever.
_LONGEST_REST_SECONDS = 30
# A slowing animal's mask shrinks to the parts that still move, and must not replace the whole one.
_WHOLE_SHARE = 0.9
_MOST_OBJECTS = 16


@dataclass(frozen=True, eq=False)
class _Kept:
    blob: Blob
    pattern: Pattern
    moving_frames: int
    moved_seconds: float


class RestingObjects:
    """Keeps the mask from when an object last moved, for as long as the picture there stays the same."""

    def __init__(self) -> None:
        self._kept: list[_Kept] = []
        self._clock = Clock()

    def add_to(self, probability: Probability, output: FrameOutput) -> None:
        """Call this on every frame. After one on which nothing is found, nothing is remembered."""
        times = times_of(output.frame, self._clock)
        if output.starts_scene:
            self._kept = []
            return
        pixels, blobs = output.frame.pixels, find_blobs(probability, 0.5)[:_MOST_OBJECTS]
        recent = (
            one
            for one in self._kept
            if seconds_between(one.moved_seconds, times[-1]) <= _LONGEST_REST_SECONDS
        )
        earlier = [(one, self._found(one, output)) for one in recent]
        resting = [now for _, now in earlier if now]
        moving, is_sure = [], output.presence >= _LEAST_PRESENCE
        for blob in blobs:
            here = [one for one in resting if one.blob.box.intersection(blob.box)]
            is_whole = all(blob.area_pixels >= _WHOLE_SHARE * one.blob.area_pixels for one in here)
            if is_sure and is_whole and output.motion_of(blob.box, blob.patch) >= _LEAST_MOTION:
                frames = max(
                    (one.moving_frames for one, _ in earlier if _near(one.blob.box, blob.box)), default=0
                )
                moving.append(_Kept(blob, Pattern(pixels, blob.box, blob.patch), frames + 1, times[0]))
                resting = [one for one in resting if one not in here]
        self._kept = moving
        for one in resting[:_MOST_OBJECTS]:
            if one.moving_frames >= _LEAST_MOVING_FRAMES:
                place = probability[one.blob.box.window]
                np.maximum(place, one.blob.patch * np.uint8(255 * one.blob.confidence), out=place)
            elif not any(one.blob.box.intersection(blob.box) for blob in blobs):
                continue
            self._kept.append(one)

    @staticmethod
    def _found(kept: _Kept, output: FrameOutput) -> _Kept | None:
        box = kept.blob.box
        across, down = output.camera_shift(box)
        place = kept.pattern.find(output.frame.pixels, box.x - across, box.y - down)
        if place is None:
            return None
        return replace(kept, blob=replace(kept.blob, box=place))


def _near(first: Box, second: Box) -> bool:
    """Within about their own size of each other."""
    return max(abs(first.x - second.x), abs(first.y - second.y)) < max(*first[2:], *second[2:])
