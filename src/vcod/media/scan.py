"""One pass over a video's packets, without decoding, to see what the file really holds."""

import math
import re
from array import array
from contextlib import suppress

import av
from av.container import InputContainer

from vcod.media.container import read_packets

_MAX_FRAMING_BYTES = 128  # More than Matroska or FLV puts between two packets.
_GIF_END = b"\x00;"
_GIF_LATER_FRAME = re.compile(rb"\x00!\xf9\x04....\x00,", re.DOTALL)


class Scan:
    """The video's timestamps in file order, at 16 bytes a frame, and any signs of damage."""

    def __init__(self, container: InputContainer, stream: av.VideoStream, at_most: float = math.inf) -> None:
        self.is_whole = True
        """The file ended before `at_most` frames."""
        self.pts, self.dts = array("q"), array("q")
        self.keyframes = array("q")
        """Each one's pts, then its dts."""
        self.count = 0
        self.smallest_bytes = 2**31
        self.lacks_stamps = False
        self.starts_on_keyframe = False
        self.skips: list[int] = []
        """How many frames came before each place where the reader stepped over damage."""
        self.gif_is_broken = False
        self._first_seconds = self._end_seconds = 0.0
        self._read_to: int | None = None
        # These formats' readers give no sign of damage, so look for bytes that no packet accounts for.
        tags = {key.lower(): value for key, value in stream.metadata.items()}
        is_dense = container.format.name in ("matroska,webm", "flv") and tags.get("alpha_mode") != "1"
        with suppress(av.FFmpegError):  # Decoding stops at the same place, and reports it.
            for packet in read_packets(container):
                if self.count >= at_most:
                    self.is_whole = False
                    break
                self._add(packet, is_dense)
                if packet.stream_index == stream.index:
                    self._add_video(packet)
                if stream.name == "gif":
                    # At damage the reader loses its place, and gives the rest of the file as one frame.
                    data = bytes(packet)
                    has_end = data.rstrip(b"\0").endswith(_GIF_END)
                    self.gif_is_broken = not has_end or len(_GIF_LATER_FRAME.findall(data)) > 1

    @property
    def span_seconds(self) -> float:
        """Of all streams together, since a file's duration covers the sound, which may start before zero."""
        return self._end_seconds - self._first_seconds

    def _add(self, packet: "av.Packet[av.VideoStream]", is_dense: bool) -> None:
        if is_dense and packet.pos is not None:
            if self._read_to is not None and packet.pos - self._read_to > _MAX_FRAMING_BYTES:
                self.skips.append(len(self.pts))
            self._read_to = max(self._read_to or 0, packet.pos) + packet.size
        if packet.pts is not None:
            pts, tick_seconds = packet.pts, float(packet.time_base)
            self._first_seconds = min(self._first_seconds, pts * tick_seconds)
            self._end_seconds = max(self._end_seconds, (pts + (packet.duration or 0)) * tick_seconds)

    def _add_video(self, packet: "av.Packet[av.VideoStream]") -> None:
        self.starts_on_keyframe |= self.count == 0 and packet.is_keyframe
        self.count += 1
        self.smallest_bytes = min(self.smallest_bytes, packet.size)
        if packet.is_corrupt:
            self.skips.append(len(self.pts))
        if packet.dts is not None:
            self.dts.append(packet.dts)
        if packet.pts is None:
            self.lacks_stamps = True
            return
        if packet.is_keyframe:
            self.keyframes.extend((packet.pts, packet.pts if packet.dts is None else packet.dts))
        if not packet.is_discard:  # Trimmed off by an edit list.
            self.pts.append(packet.pts)
