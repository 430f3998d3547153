"""The detector's part: a reference frame to start from, and sightings to check labels against."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from vcod.annotation.flags import unlabelled_sightings
from vcod.annotation.spans import stretches
from vcod.arrays import Mask
from vcod.detection.detections import FrameDetections
from vcod.detection.detector import Detector
from vcod.masks import decode_rle, encode_rle
from vcod.masks.rle import empty_rle
from vcod.media.frame import Frame
from vcod.progress import Progress, silent
from vcod.project import ClipState, Direction, Project, StoredFrame, Trace

_MOST_SIGHTINGS = 8
# The paper starts from the first frame that shows the object, so an earlier sighting wins if about as sure.
_NEARLY_AS_SURE = 0.9


@dataclass(frozen=True, eq=False)
class Proposal:
    frame_id: int
    mask: Mask
    confidence: float


class Proposer:
    def __init__(self, weights: str | Path = "small", device: str = "auto") -> None:
        self._weights, self._device = weights, device

    def scan(
        self,
        project: Project,
        clip_id: int,
        progress: Progress = silent,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> Proposal | None:
        """Run the detector over the frames that it has not seen, and propose a reference frame and mask.

        No label is saved. Returns None if it is cancelled or sees nothing without a label.
        """
        state = project.state(clip_id)
        runs = [
            [frame for frame in frames if (frame.id, 1, Direction.SIGHTED) not in state.traces]
            for frames in stretches(state)
        ]
        done, total = 0, sum(map(len, runs))
        for frames in filter(None, runs):
            pictures = (Frame(project.pixels(frame), frame.name, frame.number) for frame in frames)
            detections = self.detector.stream(pictures, stills=state.clip.stills)
            for frame, found in zip(frames, detections, strict=True):
                project.add_sightings(list(_sightings(frame, found)))
                done += 1
                progress("Looking for objects", done, total)
                if cancelled():
                    return None
        return propose(project.state(clip_id))

    @cached_property
    def detector(self) -> Detector:
        """Set this to propose with another."""
        return Detector("fast", self._weights, device=self._device)


def propose(state: ClipState) -> Proposal | None:
    """From the sightings of an earlier scan that no label covers."""
    sightings = [
        sighting
        for frames in stretches(state)
        for frame in frames
        for sighting in unlabelled_sightings(state, frame)
    ]
    if not sightings:
        return None
    surest = max(sighting.confidence for sighting in sightings)
    first = next(sighting for sighting in sightings if sighting.confidence >= _NEARLY_AS_SURE * surest)
    return Proposal(first.frame_id, decode_rle(first.rle), first.confidence)


def _sightings(frame: StoredFrame, detections: FrameDetections) -> Iterator[Trace]:
    """Largest first. An empty one records that the detector has looked and seen nothing."""
    size, blobs = (
        (frame.height, frame.width),
        sorted(detections.blobs.values(), key=lambda blob: -blob.area_pixels),
    )
    found = [(encode_rle(blob.mask(size)), blob.confidence) for blob in blobs[:_MOST_SIGHTINGS]]
    for rank, (rle, confidence) in enumerate(found or [(empty_rle(*size), 0.0)], 1):
        yield Trace(frame.id, rank, Direction.SIGHTED, "", rle, confidence)
