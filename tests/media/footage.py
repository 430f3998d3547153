"""Makes footage whose frames carry their own number in their pixels, so that any drift shows."""

from fractions import Fraction

import av
import numpy as np
from PIL import Image

_BITS = 8
# Fixed keyframes and B-frames, whatever the content.
B_FRAMES = {"x264-params": "keyint=10:min-keyint=10:scenecut=0:bframes=2:b-adapt=0"}
HEVC = {"preset": "ultrafast", "x265-params": "log-level=none:keyint=10:pools=none:frame-threads=1"}


def stamped(number, height=48, width=64):
    """Binary digits as stripes in the top half. Below, noise gives each packet some bulk."""
    pixels = np.empty((height, width, 3), np.uint8)
    pixels[:] = np.random.default_rng(number).integers(100, 140, (height, width, 1))
    bits = (number >> (np.arange(width) * _BITS // width)) & 1
    pixels[: height // 2] = 255 * bits[:, None]
    return pixels


def stamp_of(pixels):
    height, width = pixels.shape[:2]
    centres = ((np.arange(_BITS) + 0.5) * width / _BITS).astype(int)
    return sum(1 << bit for bit, column in enumerate(centres) if pixels[height // 4, column, 1] > 127)


def write_video(
    path,
    pictures=30,
    *,
    rate=30,
    times_ms=None,
    codec="libx264",
    pix_fmt="yuv420p",
    options=None,
    container=None,
    muxing=None,
    prepare=None,
    convert=None,
):
    """Encode `pictures`, or that many stamped ones. `prepare(stream)` sets any tags."""
    pictures = [stamped(number) for number in range(pictures)] if isinstance(pictures, int) else pictures
    time_base = Fraction(1, 1000) if times_ms else 1 / Fraction(rate)
    options = B_FRAMES if options is None and codec == "libx264" else options
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(f"file:{path}", "w", container, container_options=muxing) as output:
        stream = output.add_stream(codec, Fraction(rate), dict(options or {}))
        stream.cctx.height, stream.cctx.width = pictures[0].shape[:2]
        stream.cctx.pix_fmt, stream.cctx.time_base = pix_fmt, time_base
        stream.cctx.thread_count = 1
        if prepare:
            prepare(stream)
        for number, pixels in enumerate(pictures):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(pixels), "rgb24")
            frame = frame.reformat(format=pix_fmt, **convert or {})
            frame.pts, frame.time_base = times_ms[number] if times_ms else number, time_base
            frame.pict_type = av.video.frame.PictureType.NONE
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
    return path


def add_silence(output, seconds=3):
    sound = output.add_stream("aac", 8000, layout="mono")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * seconds), np.float32), "fltp", "mono")
    silence.sample_rate, silence.pts = 8000, 0
    output.mux(sound.encode(silence) + sound.encode(None))


def write_image(path, number=0, height=48, width=64):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(stamped(number, height, width)).save(path)
    return path


def packet_spans(path):
    """Each video packet's (start, end) in bytes, in file order."""
    with av.open(str(path)) as container:
        return [(packet.pos, packet.pos + packet.size) for packet in container.demux(video=0) if packet.size]


def zero(path, start, end):
    data = bytearray(path.read_bytes())
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
