"""Whether a video file ends early, where its format makes that certain."""

import os
import struct
import uuid
from pathlib import Path

import av
from av.container import InputContainer

from vcod.media.scan import Scan

_TRANSPORT_PACKET_BYTES = (188, 192, 204)
_MAX_OGG_PAGE_BYTES = 65307
_ASF_PROPERTIES = uuid.UUID("8cabdca1-a947-11cf-8ee4-00c00c205365").bytes_le
_ASF_TIMES = struct.Struct("<48xQ8xQI")  # Duration in 100 ns, lead-in in ms, and flags.
_ASF_IS_LIVE = 1
_UNSTATED_LAST_FRAME_SECONDS = 1.0  # ASF and FLV do not say how long a frame shows.


def shortfall(
    path: Path, container: InputContainer, stream: av.VideoStream, scan: Scan, step_seconds: float
) -> str | None:
    """How the file ends early, in words. `step_seconds` is the usual time between frames."""
    if not scan.is_whole:
        return None
    kind, tick_seconds = container.format.name, float(stream.time_base or 0)
    if "mp4" in kind and scan.count < (listed := len(stream.index_entries)):
        return f"the file is cut short, with {scan.count} of the {listed} frames in its header"
    if (
        scan.gif_is_broken
        or (kind == "mpegts" and all((container.size or 0) % size for size in _TRANSPORT_PACKET_BYTES))
        or (kind == "ogg" and _ends_inside_ogg_page(path))
    ):
        return f"the file breaks off after {scan.count} frames"
    declared, found = 0.0, scan.span_seconds
    if kind == "avi":
        declared, found = stream.frames * tick_seconds, (max(scan.dts, default=0) + 1) * tick_seconds
    elif kind == "asf":
        declared = _asf_seconds(path)
    elif kind in ("matroska,webm", "flv", "mxf"):
        declared = (container.duration or 0) / av.time_base
    slack_seconds = _UNSTATED_LAST_FRAME_SECONDS if kind in ("asf", "flv") else 0.05
    if declared - found > max(1.5 * step_seconds, slack_seconds):
        return f"the file is cut short, at {found:.2f} s of the {declared:.2f} s in its header"
    return None


def _asf_seconds(path: Path) -> float:
    """The duration in the header, or 0. FFmpeg withholds it from just those files that are cut short."""
    with path.open("rb") as file:
        properties = file.read(2**16).partition(_ASF_PROPERTIES)[2]
    duration, lead_in, flags = _ASF_TIMES.unpack_from(properties + bytes(_ASF_TIMES.size))
    return 0.0 if flags & _ASF_IS_LIVE else float(duration / 1e7 - lead_in / 1e3)


def _ends_inside_ogg_page(path: Path) -> bool:
    with path.open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - _MAX_OGG_PAGE_BYTES))
        page = file.read().rpartition(b"OggS\0")[2]
    # Its 22nd byte from here says how many lengths follow, which add up to the rest of the page.
    return len(page) < 22 or len(page) < 22 + page[21] + sum(page[22 : 22 + page[21]])
