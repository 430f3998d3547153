"""A video's frames as its packets list them, found without decoding.

Headers misstate counts and rates, so the packets are read once. That gives each timestamp its frame number,
which makes seeking exact and keeps the numbers true after a damaged stretch. Reading the gigabytes of
a long video takes a while, so its first frames are numbered from its opening packets alone.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from vcod.media.container import open_video
from vcod.media.endings import shortfall
from vcod.media.scan import Scan

_OPENING_FRAMES = 1000
_MAX_ESTIMATED_FRAMES = 2**22  # Over 19 hours at 60 fps. A damaged header can claim any duration.
_MAX_REORDERING = 16  # How many frames from its place in the file H.264 may show a frame.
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
        if row < 0:
            return None
        key_pts, key_dts = self.keyframes[row].tolist()
        key_number = self.number_at(key_pts)
        return Keyframe(key_number, key_pts, min(key_pts, key_dts)) if key_number else None


@dataclass(frozen=True, eq=False)
class Survey:
    """What one pass over some or all of the packets found."""

    seconds: NDArray[np.float64]
    """Roughly when each packet shows. For estimates only."""
    index: Index | None
    """None if frames can only be numbered by counting them as they are decoded."""
    stamps_in_file_order: bool
    """The timestamps say when packets are decoded, not when they show, as in AVI with B-frames."""
    faults: list[str]
    is_whole: bool


class Timeline:
    """Reads no more of the file than each question needs, and nothing twice but the opening."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self.opening = _survey(path, _OPENING_FRAMES)

    @cached_property
    def whole(self) -> Survey:
        return self.opening if self.opening.is_whole else _survey(self._path)

    @property
    def opening_frames(self) -> int:
        """How many frames the rest of the file cannot renumber, provided that they all decode."""
        index, listed = self.opening.index, len(self.opening.seconds)
        if self.opening.is_whole or self.opening.faults or not index or len(index.pts) < listed:
            return 0
        return max(0, listed - 2 * _MAX_REORDERING)

    @cached_property
    def seconds(self) -> NDArray[np.float64]:
        """Roughly when each frame shows. A long video is taken to go on at the pace of its opening."""
        seconds = self.opening.seconds
        if self.opening_frames and seconds[-1] > 0:
            with open_video(self._path, header_only=True) as (container, _):
                duration_seconds = (container.duration or 0) / av.time_base
            if len(seconds) < (count := duration_seconds / np.diff(seconds).mean()) < _MAX_ESTIMATED_FRAMES:
                return np.linspace(0, duration_seconds, round(count), endpoint=False)
        return self.whole.seconds

    def keyframe_for(self, number: int) -> Keyframe | None:
        index = (self.opening if number < self.opening_frames else self.whole).index
        return index.keyframe_for(number) if index else None


def _survey(path: Path, at_most: float = math.inf) -> Survey:
    with open_video(path) as (container, stream):
        scan = Scan(container, stream, at_most)
        kind, tick_seconds = container.format.name, float(stream.time_base or 0)
        if scan.lacks_stamps or not scan.pts:
            step_seconds = 1 / float(stream.guessed_rate or 25)
            early_end = shortfall(path, container, stream, scan, step_seconds)
            seconds = np.arange(scan.count) * step_seconds
            return Survey(seconds, None, kind == "avi", _present(early_end), scan.is_whole)
        pts = np.sort(np.asarray(scan.pts, np.int64))
        usual_step = float(np.median(np.diff(pts))) if len(pts) > 1 else 0.0
        early_end = shortfall(path, container, stream, scan, usual_step * tick_seconds)
        # The B-frames that show before a truncated file's last frame are stored after it.
        numbers, hole = _number(pts, usual_step, scan.skips + [len(pts)] * bool(early_end), tick_seconds)
        # AVI has no display times, and neither has a raw stream that was copied into a container.
        is_raw_copy = stream.name in ("h264", "hevc") and bool((np.diff(scan.pts) > 0).all())
        in_file_order = stream.cctx.has_b_frames and (is_raw_copy or kind == "avi")
        index = None
        if not in_file_order and _has_packet_per_frame(stream, scan) and (np.diff(pts) > 0).all():
            keyframes, first = np.asarray(scan.keyframes, np.int64).reshape(-1, 2), 0
            # A video cut from a longer one may open with frames whose references are gone. Players skip them.
            if scan.starts_on_keyframe or kind in ("mpeg", "mpegts"):
                first = min(int(pts.searchsorted(keyframes[0, 0])), len(pts) - 1)
            index = Index(pts[first:], numbers[first:] - numbers[first], keyframes)
        seconds = (pts - pts[0]) * tick_seconds
        return Survey(seconds, index, in_file_order, _present(early_end, hole), scan.is_whole)


def _present(*faults: str | None) -> list[str]:
    return [fault for fault in faults if fault]


def _has_packet_per_frame(stream: av.VideoStream, scan: Scan) -> bool:
    codec = stream.cctx
    return not (
        not scan.keyframes
        or (np.diff(scan.dts) < 0).any()  # Recordings joined end to end, each with its own clock.
        or codec.name == "vp8"  # Has frames that never show.
        or (codec.name == "mpeg4" and scan.smallest_bytes <= _MAX_PLACEHOLDER_BYTES)
        or (codec.name == "h264" and codec.field_order not in _PROGRESSIVE_OR_UNKNOWN)  # A packet per field.
    )


def _number(
    pts: NDArray[np.int64], usual_step: float, skips: list[int], tick_seconds: float
) -> tuple[NDArray[np.int64], str | None]:
    """Number the frames and describe any hole: a pause where data was skipped, whose frames count."""
    steps = np.diff(pts)
    is_pause, is_near_skip = steps > 1.5 * usual_step, np.zeros(len(steps), bool)
    for skip in skips:
        is_near_skip[max(0, skip - _MAX_REORDERING) : skip + _MAX_REORDERING] = True
    is_hole = is_pause & is_near_skip
    if not (usual_step and is_hole.any()):
        return np.arange(len(pts)), None
    longest = int((steps * is_hole).argmax())
    start, end = (pts[longest : longest + 2] - pts[0]) * tick_seconds
    steady, advances = steps[~is_pause], np.ones(len(steps), np.int64)
    if np.ptp(steady) <= 1:  # Otherwise the rate varies, and the number lost is unknown.
        advances[is_hole] = np.rint(steps[is_hole] / steady.mean())
    return np.append(0, advances.cumsum()), f"the longest gap in its data is from {start:.2f} to {end:.2f} s"
