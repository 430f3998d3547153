"""Events: each object's stretches of visibility."""

from dataclasses import dataclass
from datetime import datetime

from vcod.detection.clock import has_left
from vcod.detection.detections import FrameDetections
from vcod.masks.boxes import Box

# Ten times the area is worth a fifth less confidence.
_WEIGHT_OF_SIZE = 0.1


@dataclass(frozen=True)
class Moment:
    frame: str
    """The frame's name."""
    number: int
    time_seconds: float | None
    """In the source video. Images have none."""
    clock_seconds: float
    """In the overlay video."""

    @classmethod
    def of(cls, detections: FrameDetections) -> "Moment":
        frame = detections.frame
        return cls(frame.name, frame.number, frame.time_seconds, detections.clock_seconds)


@dataclass(frozen=True)
class Event:
    object_id: int
    start: Moment
    end: Moment
    """The last frame on which the object was seen."""
    best: Moment
    """The frame that shows the object most surely and fully. The fields below describe it there."""
    confidence: float
    box: Box
    area_pixels: int
    area_share: float
    """Of the picture, from 0 to 1."""
    frames_seen: int
    file: str | None = None
    """The absolute path of the video, or of the best frame's image."""
    captured: datetime | None = None
    """When the first frame was recorded, if its file says."""


@dataclass
class _Stretch:
    object_id: int
    start: Moment
    end: Moment
    best: FrameDetections
    frames_seen: int = 1

    def extend(self, detections: FrameDetections) -> None:
        self.end = Moment.of(detections)
        self.frames_seen += 1
        self.best = max(self.best, detections, key=self._merit)

    def _merit(self, detections: FrameDetections) -> float:
        """Confidence alone would pick the sliver of an animal that is just coming into view."""
        blob = detections.blobs[self.object_id]
        return blob.confidence * blob.area_pixels**_WEIGHT_OF_SIZE

    def event(self) -> Event:
        blob = self.best.blobs[self.object_id]
        height, width = self.best.frame.pixels.shape[:2]
        return Event(
            object_id=self.object_id,
            start=self.start,
            end=self.end,
            best=Moment.of(self.best),
            confidence=blob.confidence,
            box=blob.box,
            area_pixels=blob.area_pixels,
            area_share=blob.area_pixels / (height * width),
            frames_seen=self.frames_seen,
        )


class EventFinder:
    """Gives each event with its best frame as soon as it is over, and then forgets both."""

    def __init__(self) -> None:
        self._open: dict[int, _Stretch] = {}

    def add(self, detections: FrameDetections) -> list[tuple[Event, FrameDetections]]:
        ended = self.finish() if detections.starts_scene else []
        for object_id in detections.blobs:
            if object_id in self._open:
                self._open[object_id].extend(detections)
            else:
                now = Moment.of(detections)
                self._open[object_id] = _Stretch(object_id, now, now, detections)
        gone = [
            one for one in self._open.values() if has_left(one.end.clock_seconds, detections.clock_seconds)
        ]
        return ended + list(map(self._close, gone))

    def finish(self) -> list[tuple[Event, FrameDetections]]:
        """End the events that are still going on."""
        return list(map(self._close, list(self._open.values())))

    def _close(self, stretch: _Stretch) -> tuple[Event, FrameDetections]:
        del self._open[stretch.object_id]
        return stretch.event(), stretch.best
