"""Writes one clip's results as its frames arrive, for any command that finds objects."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vcod.arrays import Pixels
from vcod.detection.clock import IMAGES_PER_SECOND
from vcod.detection.detections import FrameDetections
from vcod.detection.drawing import close_up
from vcod.detection.postprocess.events import Event, EventFinder
from vcod.detection.records import FrameRecord
from vcod.files import absolute, replacing
from vcod.masks.png import write_instances, write_probability
from vcod.media.pieces import Pieces
from vcod.media.source import Source
from vcod.pipeline.jobs import ClipJob
from vcod.pipeline.results.clip_folder import ClipFolder, has_frames
from vcod.reports.detect_files import ClipSummary

_OVERLAY_SIDE_PIXELS = 1280
_POSTER_SIDE_PIXELS = 720
_CLOSE_UP_SIZE = (240, 160)


class ClipWriter:
    """Writes the PNGs, records, overlay and thumbnails. Nothing on disk changes before the first frame.

    The records and the overlay appear only when the clip is finished. After `pause`, it can be saved.

    Args:
        events_only: Leave out the PNGs and the overlay.
        with_ids: The PNGs hold the objects' ids, and not the probability.
    """

    def __init__(
        self, folder: ClipFolder, job: ClipJob, *, events_only: bool = False, with_ids: bool = False
    ) -> None:
        self._folder, self._source, self._with_ids = folder, job.source, with_ids
        self._streams = False
        """Each PNG comes into view as it is made."""
        self._events, self._overlay = EventFinder(), Pieces(IMAGES_PER_SECOND)
        self._best_confidence, self._records_bytes = -1.0, 0
        self._last_png: tuple[NDArray[np.uint8], bytes] | None = None
        self.summary = ClipSummary(
            name=folder.files.name,
            source=_absolute(job.source.path),
            stills=job.source.stills,
            job=job.name,
            digests=job.content.digests,
            has_overlay=not events_only,
        )

    def rewind(self) -> bool:
        """For a restored writer: drop what came after it was saved. False if some of its work is gone."""
        files, summary = self._folder.files, self.summary
        pngs = files if self._streams else files.staged
        if not has_frames(pngs, files.unfinished_records, summary, with_pngs=summary.has_overlay):
            return False
        os.truncate(files.unfinished_records, self._records_bytes)
        return all(map(Path.exists, self._overlay.files(files.work)))

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The block in which to `add` frames. The clip is finished if it ends without an error."""
        try:
            yield
        except BaseException as error:
            self._overlay.end_piece(error)
            raise
        files = self._folder.files
        for event, best in self._events.finish():
            self._note_event(event, best)
        if self.summary.has_overlay:
            self._overlay.join(files.work, files.staged.overlay)
        self.summary.losses, self.summary.finished = list(self._source.losses), True
        self.summary = located(self.summary, self._source)
        files.unfinished_records.replace(files.staged.records)
        self.summary.save(files.staged.summary)
        self._folder.commit()

    def add(self, detections: FrameDetections) -> None:
        """Write the next frame."""
        files = self._folder.files
        if self.summary.frames == 0:
            self._begin(detections)
        if self.summary.has_overlay:
            self._save_png(detections)
            self._overlay.write(files.work, detections.draw(_OVERLAY_SIDE_PIXELS), detections.clock_seconds)
        with files.unfinished_records.open("ab") as records:
            line = FrameRecord.of(detections).model_dump_json().encode() + b"\n"
            self._records_bytes += records.write(line)
        for event, best in self._events.add(detections):
            self._note_event(event, best)
        self.summary.frames += 1
        self.summary.clock_seconds = detections.clock_seconds

    def pause(self) -> None:
        """The overlay's bytes depend on where this is called, so every attempt must call it alike."""
        self._overlay.end_piece()
        self._last_png = None

    def _begin(self, first: FrameDetections) -> None:
        self.summary.captured = self._source.capture_time(first.frame.number, first.frame.time_seconds)
        self._streams = self._folder.begin(self.summary)
        _save_jpeg(self._folder.files.staged.poster, first.draw(_POSTER_SIDE_PIXELS))

    def _save_png(self, detections: FrameDetections) -> None:
        frame_name, image = detections.frame.name, detections.levels
        path = self._folder.files.staged.mask(frame_name)
        if self._with_ids:
            write_instances(path, detections.ids.astype(np.uint8))
        elif self._last_png and self._last_png[0] is image:
            path.write_bytes(self._last_png[1])
        else:
            write_probability(path, image)
            self._last_png = image, path.read_bytes()
        if self._streams:
            self._folder.publish(frame_name)

    def _note_event(self, event: Event, best: FrameDetections) -> None:
        staged = self._folder.files.staged
        thumbnail = staged.thumbnail(len(self.summary.events))
        if self.summary.stills:
            _save_jpeg(thumbnail, best.draw(_POSTER_SIDE_PIXELS))
        else:
            blob = best.blobs[event.object_id]
            _save_jpeg(thumbnail, close_up(best.frame.pixels, event.object_id, blob, _CLOSE_UP_SIZE))
            if event.confidence > self._best_confidence:
                self._best_confidence = event.confidence
                _save_jpeg(staged.poster, best.draw(_POSTER_SIDE_PIXELS))
        captured = self._source.capture_time(event.start.number, event.start.time_seconds)
        self.summary.events.append(replace(event, captured=captured))


def located(summary: ClipSummary, source: Source) -> ClipSummary:
    """With the paths at which its footage is now."""
    events = [replace(event, file=_absolute(source.file_of(event.best.number))) for event in summary.events]
    return summary.model_copy(update={"source": _absolute(source.path), "events": events})


def _absolute(path: Path | None) -> str | None:
    return str(absolute(path)) if path else None


def _save_jpeg(path: Path, pixels: Pixels) -> None:
    with replacing(path) as partial:
        Image.fromarray(pixels).save(partial, quality=82)
