"""Writes one clip's results as its frames arrive, for any command that finds objects."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from vcod.api.clip_folder import has_frames, remove_results, remove_work
from vcod.api.jobs import Job
from vcod.arrays import Pixels
from vcod.detection.events import Event, EventFinder
from vcod.detection.findings import IMAGES_PER_SECOND, Findings
from vcod.detection.records import FrameRecord
from vcod.files import remove_partial_files, replacing
from vcod.masks.png import write_probability
from vcod.media.pieces import Pieces
from vcod.reports.detect_files import ClipFiles, ClipSummary
from vcod.reports.overlay import close_up, draw

_OVERLAY_SIDE_PIXELS = 1280
_POSTER_SIDE_PIXELS = 720
_CLOSE_UP_SIZE = (240, 160)


class ClipWriter:
    """Writes the PNGs, records, overlay and thumbnails. Nothing on disk changes before the first frame.

    The records and the overlay appear only when the clip is finished. After `pause`, it can be saved.

    Args:
        events_only: Leave out the PNGs and the overlay.
        write_png: Saves the images given to `add`, such as `write_instances` for indexed ids.
    """

    def __init__(
        self,
        files: ClipFiles,
        job: Job,
        *,
        events_only: bool = False,
        write_png: Callable[[Path, NDArray[np.uint8]], None] = write_probability,
    ) -> None:
        self._files, self._source, self._write_png = files, job.source, write_png
        self._events, self._overlay = EventFinder(), Pieces(IMAGES_PER_SECOND)
        self._best_confidence, self._records_bytes = -1.0, 0
        self._last_png: tuple[NDArray[np.uint8], Path] | None = None
        self.summary = ClipSummary(
            name=files.name,
            source=_absolute(job.source.path),
            stills=job.source.stills,
            job=job.name,
            has_overlay=not events_only,
        )

    def rewind(self) -> bool:
        """For a restored writer: drop what came after it was saved. False if some of its work is gone."""
        files = self._files
        pieces = self._overlay.files(files.work)
        if not (has_frames(files, files.unfinished_records, self.summary) and all(map(Path.exists, pieces))):
            return False
        os.truncate(files.unfinished_records, self._records_bytes)
        for folder in (files.masks, files.assets):
            remove_partial_files(folder)
        return True

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The block in which to `add` frames. The clip is finished if it ends without an error."""
        try:
            yield
        except BaseException as error:
            self._overlay.end_piece(error)
            raise
        files = self._files
        for event, best in self._events.finish():
            self._note_event(event, best)
        if self.summary.has_overlay:
            self._overlay.join(files.work, files.overlay)
        self.summary.losses, self.summary.finished = list(self._source.losses), True
        self.summary.save(files.summary)
        files.unfinished_records.replace(files.records)  # Last, so that it vouches for the rest.
        remove_work(files)

    def add(self, findings: Findings, image: NDArray[np.uint8]) -> None:
        """Write the next frame. `image` is its PNG's content."""
        if self.summary.frames == 0:
            self._begin(findings)
        if self.summary.has_overlay:
            self._save_png(self._files.mask(findings.frame.name), image)
            self._overlay.write(
                self._files.work, draw(findings, _OVERLAY_SIDE_PIXELS), findings.clock_seconds
            )
        with self._files.unfinished_records.open("ab") as records:
            self._records_bytes += records.write(FrameRecord.of(findings).model_dump_json().encode() + b"\n")
        for event, best in self._events.add(findings):
            self._note_event(event, best)
        self.summary.frames += 1
        self.summary.clock_seconds = findings.clock_seconds

    def pause(self) -> None:
        """The overlay's bytes depend on where this is called, so every attempt must call it alike."""
        self._overlay.end_piece()
        self._last_png = None

    def _begin(self, first: Findings) -> None:
        self.summary.captured = self._source.capture_time(first.frame.number, first.frame.time_seconds)
        self.summary.save(self._files.summary)
        remove_results(self._files)
        self._files.work.mkdir()
        _save_jpeg(self._files.poster, draw(first, _POSTER_SIDE_PIXELS))

    def _save_png(self, path: Path, image: NDArray[np.uint8]) -> None:
        if self._last_png and self._last_png[0] is image:
            with replacing(path) as partial:
                shutil.copyfile(self._last_png[1], partial)
        else:
            self._write_png(path, image)
            self._last_png = image, path

    def _note_event(self, event: Event, best: Findings) -> None:
        thumbnail = self._files.thumbnail(len(self.summary.events))
        if self.summary.stills:
            _save_jpeg(thumbnail, draw(best, _POSTER_SIDE_PIXELS))
        else:
            _save_jpeg(thumbnail, close_up(best, event.object_id, _CLOSE_UP_SIZE))
            if event.confidence > self._best_confidence:
                self._best_confidence = event.confidence
                _save_jpeg(self._files.poster, draw(best, _POSTER_SIDE_PIXELS))
        file = _absolute(self._source.file_of(event.best.number))
        captured = self._source.capture_time(event.start.number, event.start.time_seconds)
        self.summary.events.append(replace(event, file=file, captured=captured))


def _absolute(path: Path | None) -> str | None:
    return str(path.absolute()) if path else None


def _save_jpeg(path: Path, pixels: Pixels) -> None:
    with replacing(path) as partial:
        Image.fromarray(pixels).save(partial, quality=82)
