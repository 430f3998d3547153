"""Opening a video file so that FFmpeg reads that file and nothing else."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import TypeAlias, cast

import av
from av.container import InputContainer
from av.stream import Disposition

from vcod.errors import VcodError
from vcod.media.limits import MAX_PADDED_PIXELS, check_size

# FFmpeg goes by content, so `clip.mp4` could be a playlist of addresses or other files. These formats hold
# their own pictures and refer to nothing.
_FORMATS = (
    "asf,avi,dv,flv,gif,h264,hevc,ivf,jpeg_pipe,m4v,matroska,mjpeg,mov,mpeg,mpegts,mpegvideo,mxf,ogg,"
    "yuv4mpegpipe"
)
_CONTAINER_OPTIONS = {
    "format_whitelist": _FORMATS,
    "protocol_whitelist": "file",
    # Reads an AVI by its index. Otherwise damage drops frames unnoticed, and later ones take their times.
    "fflags": "+sortdts",
}
# For files whose header lies or whose size changes.
_DECODER_OPTIONS = {"max_pixels": str(MAX_PADDED_PIXELS)}

VideoPackets: TypeAlias = "Iterator[av.Packet[av.VideoStream]]"


@contextmanager
def open_video(path: Path, *, header_only: bool = False) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    """Yield the file and its main video stream. FFmpeg decodes a few frames unless `header_only`."""
    options = _CONTAINER_OPTIONS | ({"codec_whitelist": "none"} if header_only else {})
    try:
        container = av.open(f"file:{path}", options=dict(_DECODER_OPTIONS), container_options=options)
    except av.FFmpegError as error:
        raise VcodError(f"{path}: {_why_unopened(path, error)}") from error
    with container:
        yield container, _main_stream(container, path)


def check_header(path: Path) -> None:
    """Refuse what is no video, or is beyond the size limit, without decoding any of it."""
    if path.is_file() and path.stat().st_size == 0:
        raise VcodError(f"{path}: the file is empty")
    with open_video(path, header_only=True) as (_, stream):
        check_size(stream.cctx.height, stream.cctx.width, path)


def read_packets(container: InputContainer, *streams: av.VideoStream) -> VideoPackets:
    """The packets of these streams or of all, without empty ones, which would end the decoding."""
    for packet in container.demux(*streams):
        if packet.size:
            yield cast("av.Packet[av.VideoStream]", packet)
        elif packet.dts is None and packet.pos is None:
            # PyAV ends with a blank for each stream, and fails on a stream that damage has conjured up.
            return


def recorded_at(container: InputContainer) -> datetime | None:
    """When the recording began, if the file says. It has a time zone only if the file states one."""
    tags = {key.lower(): value for key, value in container.metadata.items()}
    # Apple's tag has the local time zone, and survives an export that resets the other.
    for key in ("com.apple.quicktime.creationdate", "creation_time"):
        try:
            time = datetime.fromisoformat(tags.get(key, ""))
        except ValueError:
            continue
        if time.year > 1970:  # Clocks that were never set say 1904 or 1970.
            # FFmpeg calls MP4's bare count of seconds UTC, but cameras count it on their own clock.
            is_bare = key == "creation_time" and "mp4" in container.format.name
            return time.replace(tzinfo=None) if is_bare else time
    return None


def _main_stream(container: InputContainer, path: Path) -> av.VideoStream:
    videos = [video for video in container.streams.video if Disposition.attached_pic not in video.disposition]
    if not videos:
        raise VcodError(f"{path}: the file has {'audio but ' if container.streams.audio else ''}no video")
    decodable = [video for video in videos if video.cctx is not None]
    if not decodable:
        raise VcodError(f"{path}: the video's codec is unknown")
    # Cameras add small preview streams.
    stream = max(decodable, key=lambda video: video.cctx.width * video.cctx.height)
    stream.cctx.options = dict(_DECODER_OPTIONS)
    return stream


def _why_unopened(path: Path, error: av.FFmpegError) -> str:
    if isinstance(error, FileNotFoundError | PermissionError | IsADirectoryError):
        return str(error.strerror)
    with path.open("rb") as file:
        if file.read(8)[4:] == b"ftyp":
            return "the file has no readable video index, as when a recording or a copy is cut short"
    return "not a video in a known format"
