"""Writes one clip's results as its frames arrive, for any command that finds objects."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from pydantic import ValidationError

from vcod.arrays import Pixels
from vcod.detection.events import Event, EventFinder
from vcod.detection.findings import IMAGES_PER_SECOND, Findings
from vcod.detection.records import FrameRecord, read_records
from vcod.errors import VcodError
from vcod.masks.png import write_probability
from vcod.media.source import Source
from vcod.media.writer import VideoWriter
from vcod.reports.detect_files import ClipFiles, ClipSummary
from vcod.reports.overlay import close_up, draw

_OVERLAY_SIDE_PIXELS = 1280
_POSTER_SIDE_PIXELS = 720
_CLOSE_UP_SIZE = (240, 160)


class ClipError(VcodError):
    """This clip cannot be done, but the others can."""


class ClipWriter:
    """Writes the PNGs, records, overlay and thumbnails. Nothing on disk changes before the first frame.

    Args:
        source: From `find_sources`, whose names keep the outputs clear of inputs and of other clips.
        job: Names the work. If an earlier attempt had the same name, its frames are kept.
        events_only: Leave out the PNGs and the overlay.
        write_png: Saves the images given to `add`, such as `write_instances` for indexed ids.
    """

    def __init__(
        self,
        out: Path,
        source: Source,
        job: str,
        *,
        events_only: bool = False,
        write_png: Callable[[Path, NDArray[np.uint8]], None] = write_probability,
    ) -> None:
        self._files = ClipFiles(out, source.name)
        self._source, self._write_png = source, write_png
        self._events = EventFinder(self._note_event)
        self._best_confidence = -1.0
        self._opened = ExitStack()
        self.summary = ClipSummary(
            name=source.name,
            source=_absolute(source.path),
            stills=source.stills,
            job=job,
            has_overlay=not events_only,
        )
        earlier = self._earlier_summary()
        self._kept_frames = self._kept_bytes = 0
        if earlier and earlier.job == job and self._files.records.exists():
            self._count_kept_frames()
            if earlier.finished and earlier.frames == self._kept_frames:
                self.summary = earlier

    def kept_records(self) -> Iterator[FrameRecord]:
        """The frames that an interrupted attempt wrote. Add them again, without images, before the rest."""
        return islice(read_records(self._files.records), self._kept_frames)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """The block in which to `add` frames. The clip is finished if it ends without an error."""
        with self._opened:
            yield
            self._events.finish()
        if self.summary.has_overlay:
            self._unfinished_overlay.replace(self._files.overlay)
        self.summary.losses = list(self._source.losses)
        self.summary.finished = True
        self.summary.save(self._files.summary)

    def add(self, findings: Findings, image: NDArray[np.uint8] | None) -> None:
        """Write the next frame. `image` is its PNG's content, or None for one of `kept_records`."""
        if self.summary.frames == 0:
            self._begin(findings)
        if image is not None:
            if self.summary.has_overlay:
                self._write_png(self._files.mask(findings.frame.name), image)
            # The line comes second, so that it vouches for the PNG.
            self._records.write(FrameRecord.of(findings).model_dump_json().encode() + b"\n")
            self._records.flush()
        if self.summary.has_overlay:
            self._overlay.write(draw(findings, _OVERLAY_SIDE_PIXELS), findings.clock_seconds)
        self._events.add(findings)
        self.summary.frames += 1
        self.summary.clock_seconds = findings.clock_seconds

    @property
    def _unfinished_overlay(self) -> Path:
        """Among the assets, so that what a killed run leaves is cleared by the next."""
        return self._files.assets / "overlay.mp4"

    def _earlier_summary(self) -> ClipSummary | None:
        """What an earlier run left under this name. Refuses to go on if that is not ours to replace."""
        files = self._files
        if files.summary.exists():
            return ClipSummary.load(files.summary)
        for path in filter(Path.exists, [files.records, files.overlay, *self._pngs()]):
            label = self._source.path or files.name
            raise ClipError(f"{label}: its results would replace {path}: choose another output folder")
        return None

    def _pngs(self) -> list[Path]:
        return list(self._files.masks.glob("*.[pP][nN][gG]"))

    def _count_kept_frames(self) -> None:
        with self._files.records.open("rb") as lines:
            for line in lines:
                try:
                    mask = self._files.mask(FrameRecord.model_validate_json(line).frame)
                except ValidationError:  # The run was killed in mid-line.
                    return
                if not line.endswith(b"\n") or (self.summary.has_overlay and not mask.exists()):
                    return
                self._kept_frames += 1
                self._kept_bytes += len(line)

    def _begin(self, first: Findings) -> None:
        files = self._files
        stale = [files.overlay, *(path for path in files.assets.glob("*") if path != files.summary)]
        if self._kept_frames:
            stale += files.masks.glob(".*.png")  # Half written when the run was killed.
        else:
            stale = [files.records, *stale, *self._pngs()]
        for path in stale:
            path.unlink(missing_ok=True)
        self.summary.captured = self._source.capture_time(first.frame.number, first.frame.time_seconds)
        self.summary.save(files.summary)
        self._records = self._opened.enter_context(files.records.open("ab"))
        self._records.truncate(self._kept_bytes)
        self._overlay = self._opened.enter_context(VideoWriter(self._unfinished_overlay, IMAGES_PER_SECOND))
        _save_jpeg(files.poster, draw(first, _POSTER_SIDE_PIXELS))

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
    Image.fromarray(pixels).save(path, quality=82)
