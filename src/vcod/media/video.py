"""A video file as a source of frames."""

from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing
from datetime import datetime, timedelta
from functools import cached_property
from pathlib import Path

import numpy as np
from av import FFmpegError
from av.video.reformatter import VideoReformatter

from vcod.errors import VcodError
from vcod.media.container import check_header, open_video, read_packets, recorded_at
from vcod.media.decoding import Decoded, Tally, decode, decode_packets
from vcod.media.depth import Levels, levels_of
from vcod.media.display import Display, is_raw, raw_values
from vcod.media.frame import Frame, numbered_name
from vcod.media.limits import check_size
from vcod.media.sampling import check_fps, last_tick
from vcod.media.source import DEFAULT_FPS, Source
from vcod.media.timeline import Timeline


class VideoSource(Source):
    """Raises `VcodError` at once for a file in which no frame can be decoded."""

    path: Path

    def __init__(self, path: Path, name: str | None = None) -> None:
        super().__init__(name or path.stem, path)
        check_header(path)
        with open_video(path) as (container, stream):
            stream.cctx.thread_count = 1
            first, _ = next(decode_packets(read_packets(container, stream), stream, Tally()), (None, None))
            if first is None:
                raise VcodError(f"{path}: no frame of the video can be decoded")
            self._display = Display.of(first, float(stream.sample_aspect_ratio or 1))
            self._recorded_at, self._is_raw = recorded_at(container), is_raw(first)
        check_size(*self.size, path)

    @property
    def size(self) -> tuple[int, int]:
        """Every frame's (height, width)."""
        return self._display.size

    @property
    def files(self) -> tuple[Path, ...]:
        return (self.path,)

    def estimate_count(self, fps: float | None = DEFAULT_FPS) -> int:
        check_fps(fps)
        seconds = self._timeline.seconds
        return len(seconds if fps is None else np.unique(last_tick(seconds, fps)))

    def frames(
        self, fps: float | None = DEFAULT_FPS, *, start: int = 0, include: Collection[int] = ()
    ) -> Iterator[Frame]:
        check_fps(fps)
        converter, tally, previous_tick = VideoReformatter(), Tally(), -1.0
        # Whether a frame is sampled depends on the one before it.
        with closing(decode(self.path, self._timeline, tally, start - 1)) as frames:
            for decoded in frames:
                tick = decoded.number if fps is None else float(last_tick(decoded.time_seconds, fps))
                if decoded.number >= start and (tick > previous_tick or decoded.number in include):
                    self._note_losses(tally.describe())
                    yield self._convert(decoded, converter)
                previous_tick = tick
        self._note_losses(self._timeline.whole.faults + tally.describe())
        if previous_tick < 0:
            raise VcodError(self.losses[0])

    def fetch(self, numbers: Collection[int]) -> Iterator[Frame]:
        converter, reached = VideoReformatter(), None
        with ExitStack() as reading:
            for number in sorted(set(numbers)):
                keyframe = self._timeline.keyframe_for(number)
                if reached is None or (keyframe and keyframe.number > reached.number + 1):
                    reading.close()
                    frames = reading.enter_context(
                        closing(decode(self.path, self._timeline, Tally(), number))
                    )
                reached = next((decoded for decoded in frames if decoded.number >= number), None)
                if reached is None or reached.number != number:
                    cause = "cannot be decoded" if reached and number >= 0 else "is outside the video"
                    raise VcodError(f"{self.path}: frame {number} {cause}")
                yield self._convert(reached, converter)

    def capture_time(self, number: int = 0, time_seconds: float | None = None) -> datetime | None:
        return self._recorded_at and self._recorded_at + timedelta(seconds=time_seconds or 0)

    @cached_property
    def _timeline(self) -> Timeline:
        return Timeline(self.path)

    @cached_property
    def _levels(self) -> Levels | None:
        """Those of all frames, which takes a pass of its own."""
        if not self._is_raw:
            return None
        return levels_of(raw_values(one.picture) for one in decode(self.path, self._timeline, Tally()))

    def _note_losses(self, faults: list[str]) -> None:
        self.losses = [f"{self.path}: {'; '.join(faults)}"] if faults else []

    def _convert(self, decoded: Decoded, converter: VideoReformatter) -> Frame:
        try:
            pixels = self._display.show(decoded.picture, converter, self._levels)
        except FFmpegError as error:
            raise VcodError(
                f"{self.path}: its colours cannot be converted to RGB ({error.strerror})"
            ) from error
        return Frame(pixels, numbered_name(decoded.number), decoded.number, decoded.time_seconds)
