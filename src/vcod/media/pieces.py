"""A video that is written in pieces and joined at the end, so that a killed run loses only the last piece."""

from pathlib import Path

import av

from vcod.arrays import Pixels
from vcod.files import replacing
from vcod.media.writer import TICKS_PER_SECOND, VideoWriter, create_mp4


class Pieces:
    """Keeps no path, and between pieces no open file, so it can be saved and its folder can move."""

    def __init__(self, fps: float) -> None:
        self._fps = fps
        self._starts_seconds: list[float] = []
        self._shape: tuple[int, ...] | None = None
        self._writer: VideoWriter | None = None

    def files(self, folder: Path) -> list[Path]:
        return [_piece(folder, index) for index in range(len(self._starts_seconds))]

    def write(self, folder: Path, pixels: Pixels, time_seconds: float) -> None:
        self._shape = self._shape or pixels.shape
        if self._writer is None:
            self._writer = VideoWriter(
                _piece(folder, len(self._starts_seconds)), self._fps, shape=self._shape
            )
            self._starts_seconds.append(time_seconds)
        self._writer.write(pixels, time_seconds - self._starts_seconds[-1])

    def end_piece(self, error: BaseException | None = None) -> None:
        """With an `error`, the piece is thrown away."""
        if writer := self._writer:
            self._writer = None
            writer.close(error)

    def join(self, folder: Path, path: Path) -> None:
        """Copies the packets, with no loss. The result is made in `folder`, so a kill leaves no litter."""
        self.end_piece()
        whole, stream, last_ticks = folder / "whole.mp4", None, -1
        with replacing(whole) as partial, create_mp4(partial) as joined:
            for file, start_seconds in zip(self.files(folder), self._starts_seconds, strict=True):
                with av.open(f"file:{file}") as piece:
                    stream = stream or joined.add_stream_from_template(piece.streams.video[0])
                    for packet in piece.demux(video=0):
                        if packet.pts is not None:
                            ticks = packet.pts + round(start_seconds * TICKS_PER_SECOND)
                            packet.pts = packet.dts = last_ticks = max(ticks, last_ticks + 1)
                            packet.stream = stream
                            joined.mux(packet)
        whole.replace(path)


def _piece(folder: Path, index: int) -> Path:
    return folder / f"{index}.mp4"
