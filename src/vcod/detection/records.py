"""The lines of `<clip>.jsonl`: one for each frame."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from vcod.detection.detections import FrameDetections
from vcod.detection.postprocess.blobs import Blob
from vcod.masks.rle import decode_rle, encode_rle


class _Rle(BaseModel):
    size: list[int]
    counts: str


class ObjectRecord(BaseModel):
    id: int
    box: tuple[int, int, int, int]
    """x, y, width and height."""
    confidence: float
    rle: _Rle

    def blob(self) -> Blob:
        return Blob.from_mask(decode_rle({"size": self.rle.size, "counts": self.rle.counts}), self.confidence)


class FrameRecord(BaseModel):
    version: Literal[1] = 1
    frame: str
    number: int
    time_seconds: float | None
    width: int
    height: int
    starts_scene: bool
    objects: list[ObjectRecord]

    @classmethod
    def of(cls, detections: FrameDetections) -> "FrameRecord":
        frame = detections.frame
        height, width = frame.pixels.shape[:2]
        objects = [
            ObjectRecord.model_validate(
                {
                    "id": object_id,
                    "box": blob.box,
                    "confidence": blob.confidence,
                    "rle": encode_rle(blob.mask((height, width))),
                }
            )
            for object_id, blob in detections.blobs.items()
        ]
        return cls(
            frame=frame.name,
            number=frame.number,
            time_seconds=None if frame.time_seconds is None else round(frame.time_seconds, 6),
            width=width,
            height=height,
            starts_scene=detections.starts_scene,
            objects=objects,
        )


def read_records(path: Path) -> Iterator[FrameRecord]:
    with path.open("rb") as lines:
        yield from map(FrameRecord.model_validate_json, filter(bytes.strip, lines))
