"""H.264 video that browsers play, written a frame at a time."""

from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Self

import av
import cv2
import numpy as np
from av.container import OutputContainer

from vcod.arrays import Pixels
from vcod.files import replacing
from vcod.media.source import DEFAULT_FPS

TICKS_PER_SECOND = 90_000
_TIME_BASE = Fraction(1, TICKS_PER_SECOND)
# Hardware decoders, and so many browsers, stop at about 4K.
_MAX_SIDE_PIXELS, _MAX_PIXELS = 4096, 4096 * 2304
# The tags describe OpenCV's RGB to YUV conversion. Untagged, a browser guesses the matrix from the size.
_COLOUR_TAGS = "colormatrix=smpte170m:colorprim=bt709:transfer=iec61966-2-1:fullrange=off"


def create_mp4(path: Path) -> OutputContainer:
    # Without `file:`, FFmpeg would take a folder named `tcp:host` for an address.
    return av.open(f"file:{path}", "w", "mp4", container_options={"movflags": "+faststart"})


class VideoWriter:
    """Writes an MP4 that appears at `path` only when the `with` block ends well, having written a frame.

    The first frame sets the size. An odd side gains a pixel, since browsers need even ones, and a picture
    above 4K shrinks. Later frames of another size are fitted between black bars.

    Args:
        fps: The pace of frames that have no time of their own.
        crf: x264's quality, from 1 (best) to 51 (smallest).
        shape: That of the frame which sets the size, if it is not the first.
    """

    def __init__(
        self, path: Path, fps: float = DEFAULT_FPS, *, crf: int = 25, shape: tuple[int, ...] | None = None
    ) -> None:
        self._path, self._fps, self._crf, self._shape = path, fps, crf, shape
        self._cleanup = ExitStack()
        self._stream: av.VideoStream | None = None
        self._size = (0, 0)
        self._last_ticks: int | None = None
        self._step_ticks = round(TICKS_PER_SECOND / fps)

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close(error)

    def close(self, error: BaseException | None = None) -> None:
        """What the end of the `with` block does. After an `error`, no file appears."""
        if error is not None:
            self._cleanup.__exit__(type(error), error, error.__traceback__)
            return
        with self._cleanup:
            self._encode(None)

    def write(self, pixels: Pixels, time_seconds: float | None = None) -> None:
        """Add a frame that shows from `time_seconds`, or 1/fps after the one before."""
        if self._stream is None:
            self._stream = self._start(*(self._shape or pixels.shape)[:2])
        planes = cv2.cvtColor(self._fit(pixels), cv2.COLOR_RGB2YUV_I420)
        frame = av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), format="yuv420p")
        frame.pts, frame.time_base = self._advance(time_seconds), _TIME_BASE
        self._encode(frame)

    def _start(self, height: int, width: int) -> av.VideoStream:
        scale = min(1, _MAX_SIDE_PIXELS / max(height, width), (_MAX_PIXELS / (height * width)) ** 0.5)
        self._size = height, width = _scaled(height, width, scale)
        partial = self._cleanup.enter_context(replacing(self._path))
        self._container = container = self._cleanup.enter_context(create_mp4(partial))
        options = {"preset": "ultrafast", "crf": str(self._crf), "x264-params": _COLOUR_TAGS}
        stream = container.add_stream("libx264", Fraction(self._fps).limit_denominator(1001), options)
        encoder = stream.cctx
        encoder.height, encoder.width, encoder.pix_fmt = height + height % 2, width + width % 2, "yuv420p"
        stream.time_base = encoder.time_base = _TIME_BASE
        encoder.gop_size = 30  # Reports jump about in the video.
        encoder.thread_count = 1  # The other cores are running the network.
        return stream

    def _fit(self, pixels: Pixels) -> Pixels:
        height, width = self._size
        if pixels.shape[:2] != self._size:
            scale = min(height / pixels.shape[0], width / pixels.shape[1])
            rows, columns = _scaled(pixels.shape[0], pixels.shape[1], scale)
            top, left = (height - rows) // 2, (width - columns) // 2
            fitted = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
            pixels = np.zeros((height, width, 3), np.uint8)
            pixels[top : top + rows, left : left + columns] = fitted
        if height % 2 or width % 2:
            pixels = np.pad(pixels, ((0, height % 2), (0, width % 2), (0, 0)), mode="edge")
        return pixels

    def _advance(self, time_seconds: float | None) -> int:
        if time_seconds is not None:
            ticks = round(time_seconds * TICKS_PER_SECOND)
        else:
            ticks = 0 if self._last_ticks is None else self._last_ticks + round(TICKS_PER_SECOND / self._fps)
        if self._last_ticks is not None:
            self._step_ticks = max(1, ticks - self._last_ticks)  # MP4 cannot hold two frames at one time.
            ticks = self._last_ticks + self._step_ticks
        self._last_ticks = ticks
        return ticks

    def _encode(self, frame: av.VideoFrame | None) -> None:
        if self._stream is None:
            return
        for packet in self._stream.encode(frame):
            packet.duration = self._step_ticks  # Only the last one counts: it keeps the last frame on show.
            self._container.mux(packet)


def _scaled(height: int, width: int, scale: float) -> tuple[int, int]:
    return max(1, round(height * scale)), max(1, round(width * scale))
