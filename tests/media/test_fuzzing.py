"""Whatever a video file holds, its frames come in order or it is refused in a line."""

import math

import pytest

from tests.fuzzing import generators, mutate_bytes, works_or_names
from tests.media.footage import write_video
from vcod.media.names import is_rising
from vcod.media.video import VideoSource

KINDS = {
    "a.mp4": {},
    "a.mkv": {},
    "a.ts": {},
    "a.flv": {},
    "a.h264": {},
    "a.avi": {"codec": "mpeg4"},
    "a.wmv": {"codec": "wmv2"},
    "a.mpg": {"codec": "mpeg2video"},
    "a.ogv": {"codec": "libvpx"},
    "a.mxf": {"codec": "mpeg2video"},
    "a.gif": {"codec": "gif", "pix_fmt": "rgb8"},
}


@pytest.mark.parametrize("name", KINDS)
def test_fuzzed_videos(tmp_path, name):
    path = write_video(tmp_path / name, 12, rate=25, **KINDS[name])
    data = path.read_bytes()
    for rng in generators(10):
        path.write_bytes(mutate_bytes(data, rng))
        with works_or_names(path):
            video = VideoSource(path)
            assert video.estimate_count() < 1000
            frames = list(video.frames(None))
            assert is_rising([frame.number for frame in frames])
            assert all(0 <= frame.time_seconds < math.inf for frame in frames)
            assert {frame.pixels.shape for frame in frames} == {(*video.size, 3)}
            video.capture_time(frames[-1].number, frames[-1].time_seconds)
            assert [frame.number for frame in video.fetch([frames[-1].number])] == [frames[-1].number]
