"""A video's frames as its packets list them, found without decoding.

Headers misstate counts and rates, so the packets are read once. That gives each timestamp its frame number,
which makes seeking exact and keeps the numbers true after a damaged stretch.
"""

from array import array
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from numpy.typing import NDArray

from vcod.media.container import open_video

_MAX_FRAMING_BYTES = 128  # More than Matroska puts between two packets.
_MAX_PLACEHOLDER_BYTES = 8  # An MPEG-4 packet this small says "no change", and decodes to no frame.
_PROGRESSIVE_OR_UNKNOWN = (0, 1)  # Of FFmpeg's field orders.


@dataclass(frozen=True)
class Keyframe:
    number: int
    pts: int
    seek_to: int
    """A timestamp from which any container reaches it: some index by decoding time."""


@dataclass(frozen=True, eq=False)
class Index:
    """Each frame's timestamp and number, in display order, for a video that has one packet per frame."""

    pts: NDArray[np.int64]
    numbers: NDArray[np.int64]
    keyframes: NDArray[np.int64]
    """Rows of (pts, dts)."""

    def number_at(self, pts: int | None) -> int | None:
        if pts is None or (row := int(self.pts.searchsorted(pts))) == len(self.pts) or self.pts[row] != pts:
            return None
        return int(self.numbers[row])

    def keyframe_for(self, number: int) -> Keyframe | None:
        """The last keyframe up to frame `number`, or None if decoding has to start at the beginning."""
        pts = self.pts[max(0, int(self.numbers.searchsorted(number, "right")) - 1)]
        row = int(self.keyframes[:, 0].searchsorted(pts, "right")) - 1
        key_pts, key_dts = self.keyframes[max(0, row)].tolist()
        key_number = self.number_at(key_pts)
        return Keyframe(key_number, key_pts, min(key_pts, key_dts)) if key_number else None


@dataclass(frozen=True, eq=False)
class Timeline:
    seconds: NDArray[np.float64]
    """Roughly when each packet shows. For estimates only."""
    index: Index | None
    """None if frames can only be numbered by counting them as they are decoded."""
    stamps_in_file_order: bool
    """The timestamps say when packets are decoded, not when they show, as in AVI with B-frames."""
    faults: list[str]


@dataclass
class _Packets:
    """What one pass over the file saw. Arrays keep it to 16 bytes a frame."""

    pts: "array[int]" = field(default_factory=lambda: array("q"))
    dts: "array[int]" = field(default_factory=lambda: array("q"))
    keyframes: "array[int]" = field(default_factory=lambda: array("q"))
    count: int = 0
    smallest_bytes: int = 2**31
    end_seconds: float = 0.0
    """Of any stream."""
    lacks_stamps: bool = False
    skipped_data: bool = False

    def add_video(self, packet: "av.Packet[av.stream.Stream]") -> None:
        self.count += 1
        self.smallest_bytes = min(self.smallest_bytes, packet.size)
        self.skipped_data |= packet.is_corrupt
        if packet.pts is None:
            self.lacks_stamps = True
            return
        if packet.dts is not None:
            self.dts.append(packet.dts)
        if packet.is_keyframe:
            self.keyframes.extend((packet.pts, packet.pts if packet.dts is None else packet.dts))
        if not packet.is_discard:  # Trimmed off by an edit list.
            self.pts.append(packet.pts)


def read_timeline(path: Path) -> Timeline:
    with open_video(path) as (container, stream):
        packets = _scan(container, stream)
        codec, tick_seconds = stream.codec_context, float(stream.time_base or 0)
        if packets.lacks_stamps or not packets.pts:
            seconds = np.arange(packets.count) / float(stream.guessed_rate or 25)
            return Timeline(seconds, None, container.format.name == "avi", [])
        is_rising = bool((np.diff(packets.pts) > 0).all())
        in_file_order = codec.has_b_frames and (is_rising or container.format.name == "avi")
        pts = np.sort(np.asarray(packets.pts, np.int64))
        numbers, faults = _number(pts, packets.skipped_data, tick_seconds)
        faults += _shortfall(container, stream, packets, _usual_step(pts) * tick_seconds)
        index = None
        if not in_file_order and _has_packet_per_frame(stream, packets) and (np.diff(pts) > 0).all():
            keyframes = np.asarray(packets.keyframes, np.int64).reshape(-1, 2)
            # A video cut from a longer one may open with frames whose references are gone. No player shows them.
            first = min(int(pts.searchsorted(keyframes[0, 0])), len(pts) - 1)
            index = Index(pts[first:], numbers[first:] - numbers[first], keyframes)
        return Timeline((pts - pts[0]) * tick_seconds, index, in_file_order, faults)


def _scan(container: InputContainer, stream: av.VideoStream) -> _Packets:
    packets, read_to = _Packets(), None
    # Matroska's reader steps over damage without a sign, so look for bytes that no packet accounts for.
    is_dense = "matroska" in container.format.name and stream.metadata.get("alpha_mode") != "1"
    with suppress(av.FFmpegError):  # Decoding stops at the same place, and reports it.
        for packet in container.demux():
            if not packet.size:
                continue
            if is_dense and packet.pos is not None:
                packets.skipped_data |= read_to is not None and packet.pos - read_to > _MAX_FRAMING_BYTES
                read_to = max(read_to or 0, packet.pos) + packet.size
            if packet.pts is not None:
                end_seconds = (packet.pts + (packet.duration or 0)) * float(packet.time_base)
                packets.end_seconds = max(packets.end_seconds, end_seconds)
            if packet.stream_index == stream.index:
                packets.add_video(packet)
    return packets


def _has_packet_per_frame(stream: av.VideoStream, packets: _Packets) -> bool:
    codec = stream.codec_context
    return not (
        not packets.keyframes
        or (np.diff(packets.dts) < 0).any()  # Recordings joined end to end, each with its own clock.
        or codec.name == "vp8"  # Has frames that never show.
        or (codec.name == "mpeg4" and packets.smallest_bytes <= _MAX_PLACEHOLDER_BYTES)
        or (codec.name == "h264" and codec.field_order not in _PROGRESSIVE_OR_UNKNOWN)  # A packet per field.
    )


def _usual_step(pts: NDArray[np.int64]) -> float:
    return float(np.median(np.diff(pts))) if len(pts) > 1 else 0.0


def _number(
    pts: NDArray[np.int64], skipped_data: bool, tick_seconds: float
) -> tuple[NDArray[np.int64], list[str]]:
    """Number the frames. Where data was skipped, a pause in a steady video is frames lost, which count."""
    steps, usual = np.diff(pts), _usual_step(pts)
    is_pause = steps > 1.5 * usual
    if not (skipped_data and usual and is_pause.any()):
        return np.arange(len(pts)), []
    longest = int(steps.argmax())
    start, end = (pts[longest : longest + 2] - pts[0]) * tick_seconds
    faults = [f"data is missing, the longest stretch from {start:.2f} s to {end:.2f} s"]
    steady = steps[~is_pause]
    if np.ptp(steady) > 1:  # More than rounding: the rate varies, so the number lost is unknown.
        return np.arange(len(pts)), faults
    advances = np.where(is_pause, np.rint(steps / steady.mean()), 1).astype(np.int64)
    return np.concatenate([[0], advances.cumsum()]), faults


def _shortfall(
    container: InputContainer, stream: av.VideoStream, packets: _Packets, step_seconds: float
) -> list[str]:
    """Compare the packets with whatever this kind of header declares exactly."""
    kind = container.format.name
    if "mp4" in kind and packets.count < (listed := len(stream.index_entries)):
        return [f"the file is cut short, with {packets.count} of the {listed} frames that its header lists"]
    if kind == "avi":
        declared_seconds = stream.frames * float(stream.time_base or 0)
        found_seconds = (max(packets.dts, default=0) + 1) * float(stream.time_base or 0)
    elif "matroska" in kind:
        declared_seconds, found_seconds = (container.duration or 0) / av.time_base, packets.end_seconds
    else:
        return []
    if declared_seconds - found_seconds > max(1.5 * step_seconds, 0.05):
        return [
            f"the file is cut short, at {found_seconds:.2f} s of the {declared_seconds:.2f} s in its header"
        ]
    return []
