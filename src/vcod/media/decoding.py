"""Decoding a video in order or from a keyframe, giving every frame its number and time."""

from collections import deque
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import chain, dropwhile
from pathlib import Path

import av
from av.container import InputContainer

from vcod.media.container import VideoPackets, open_video, read_packets
from vcod.media.timeline import Index, Keyframe, Survey, Timeline

# Up to here one thread keeps well ahead of a detector, and more would only take CPU time from it.
_SINGLE_THREAD_PIXELS = 1280 * 720


@dataclass(frozen=True)
class Decoded:
    """A frame that is not yet converted to RGB, since most are never needed."""

    number: int
    time_seconds: float
    picture: av.VideoFrame


class Tally:
    """What one reading of a video lost."""

    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self.rejected_packets = self.missing_frames = self.damaged_frames = 0
        self.first_missing: int | None = None
        self.first_damaged: int | None = None
        self.faults: list[str] = []

    def miss(self, numbers: range) -> None:
        if numbers and self.first_missing is None:
            self.first_missing = numbers[0]
        self.missing_frames += len(numbers)

    def describe(self) -> list[str]:
        counts = (
            (self.missing_frames, "could not be decoded", self.first_missing),
            (self.damaged_frames, "decoded with errors", self.first_damaged),
        )
        return self.faults + [
            f"frame {first} {fate}" if count == 1 else f"{count} frames {fate}, starting at frame {first}"
            for count, fate, first in counts
            if count
        ]


def decode(path: Path, timeline: Timeline, tally: Tally, start: int = 0) -> Generator[Decoded, None, None]:
    """Yield every decodable frame from number `start` or earlier, the same wherever decoding begins."""
    last = -1
    if max(start, 0) < timeline.opening_frames:
        losses = Tally()
        with closing(_decode_near(path, timeline.opening, losses, start)) as frames:
            for frame in frames:
                if frame.number >= timeline.opening_frames or losses.rejected_packets or losses.describe():
                    break
                yield frame
                last = frame.number
    with closing(_decode_near(path, timeline.whole, tally, max(start, last))) as frames:
        yield from (frame for frame in frames if frame.number > last)


def decode_packets(
    packets: VideoPackets, stream: av.VideoStream, tally: Tally
) -> Iterator[tuple[av.VideoFrame, int | None]]:
    """Yield the pictures, going on past damage, each with the timestamp that its place in the file has."""
    stamps: deque[int | None] = deque(maxlen=64)  # More than any decoder holds back.
    for packet in chain(_until_unreadable(packets, tally), [None]):  # None drains the decoder.
        try:
            pictures = stream.cctx.decode(packet)
        except av.FFmpegError:
            tally.rejected_packets += 1
            continue
        if packet is not None and not packet.is_discard:
            stamps.append(packet.pts if packet.dts is None else packet.dts)
        for picture in pictures:
            yield picture, stamps.popleft() if stamps else None


def _until_unreadable(packets: VideoPackets, tally: Tally) -> VideoPackets:
    try:
        yield from packets
    except av.FFmpegError as error:
        tally.faults.append(f"the end of the file cannot be read ({error.strerror})")


def _decode_near(path: Path, survey: Survey, tally: Tally, start: int) -> Generator[Decoded, None, None]:
    keyframe = survey.index.keyframe_for(start) if survey.index else None
    if keyframe:
        with closing(_decode_from(path, survey, tally, keyframe)) as frames:
            first = next(frames, None)
            # Not every marked keyframe stands alone: it may be damaged, or only begin a gradual refresh.
            if first and first.number == keyframe.number and not first.picture.is_corrupt:
                yield first
                yield from frames
                return
        tally.clear()
    yield from _decode_from(path, survey, tally, None)


def _decode_from(
    path: Path, survey: Survey, tally: Tally, keyframe: Keyframe | None
) -> Generator[Decoded, None, None]:
    with open_video(path) as (container, stream):
        if stream.cctx.width * stream.cctx.height > _SINGLE_THREAD_PIXELS and not survey.faults:
            stream.cctx.thread_type = "AUTO"
        else:
            stream.cctx.thread_count = 1
        packets = _packets_from(container, stream, keyframe) if keyframe else read_packets(container, stream)
        pictures = decode_packets(packets, stream, tally)
        if survey.index:
            frames = _look_up(pictures, stream, survey.index, keyframe.number if keyframe else 0, tally)
        else:
            frames = _count(pictures, stream, survey.stamps_in_file_order, tally)
        for frame in frames:
            if frame.picture.is_corrupt:
                tally.first_damaged = tally.first_damaged if tally.damaged_frames else frame.number
                tally.damaged_frames += 1
            yield frame


def _packets_from(container: InputContainer, stream: av.VideoStream, keyframe: Keyframe) -> VideoPackets:
    container.seek(keyframe.seek_to, stream=stream)
    # Containers land near the time asked for, on any kind of packet.
    yield from dropwhile(
        lambda packet: not packet.is_keyframe or packet.pts is None or packet.pts < keyframe.pts,
        read_packets(container, stream),
    )


def _look_up(
    pictures: Iterator[tuple[av.VideoFrame, int | None]],
    stream: av.VideoStream,
    index: Index,
    expected: int,
    tally: Tally,
) -> Iterator[Decoded]:
    for picture, _ in pictures:
        number = index.number_at(picture.pts)
        if number is None or number < expected:
            continue
        tally.miss(range(expected, number))
        expected = number + 1
        yield Decoded(
            number, float(((picture.pts or 0) - int(index.pts[0])) * (stream.time_base or 0)), picture
        )
    tally.miss(range(expected, int(index.numbers[-1]) + 1))


def _count(
    pictures: Iterator[tuple[av.VideoFrame, int | None]],
    stream: av.VideoStream,
    stamps_in_file_order: bool,
    tally: Tally,
) -> Iterator[Decoded]:
    """Number frames as they come. Where a timestamp is absent or runs backwards, time goes on at its pace."""
    number, rejected = -1, 0
    ticks, step, offset = 0, 0, None
    for picture, file_stamp in pictures:
        lost = range(number + 1, number + 1 + tally.rejected_packets - rejected)
        if number >= 0:  # Packets before the first picture are the tail of an earlier recording.
            tally.miss(lost)
            number += len(lost)
        number, rejected = number + 1, tally.rejected_packets
        stamp = file_stamp if stamps_in_file_order else picture.pts
        if stamp is not None and offset is not None and stamp + offset >= ticks:
            step, ticks = stamp + offset - ticks, stamp + offset
        else:
            ticks += step * (1 + len(lost))
            offset = offset if stamp is None else ticks - stamp
        step = picture.duration or step
        yield Decoded(number, float(ticks * (stream.time_base or 0)), picture)
    tally.miss(range(number + 1, number + 1 + tally.rejected_packets - rejected))
