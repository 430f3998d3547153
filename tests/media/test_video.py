"""Healthy videos: containers, codecs, timestamps and seeking."""

from datetime import datetime
from fractions import Fraction
from itertools import accumulate

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.media.footage import HEVC, add_silence, stamp_of, stamped, write_video
from vcod.errors import VcodError
from vcod.media import decoding, timeline
from vcod.media.video import VideoSource

INTERLACED = {"x264-params": "interlaced=1:tff=1:keyint=10"}
KINDS = {
    "b-frames.mp4": {},
    "upper.MOV": {"container": "mov"},
    "b-frames.mkv": {},
    "b-frames.avi": {},
    "b-frames.flv": {},
    "b-frames.MTS": {"container": "mpegts"},
    "raw.h264": {},
    "raw.hevc": {"codec": "libx265", "options": HEVC},
    "fragments.mp4": {"muxing": {"movflags": "frag_keyframe+empty_moov"}},
    "open-gop.mp4": {"options": {"x264-params": "keyint=8:open-gop=1:bframes=3:b-adapt=0:scenecut=0"}},
    "refresh.mkv": {"options": {"x264-params": "keyint=8:intra-refresh=1:bframes=0"}},
    "hevc.mp4": {"codec": "libx265", "options": HEVC},
    "hevc-10-bit.mkv": {"codec": "libx265", "options": HEVC, "pix_fmt": "yuv420p10le"},
    "vp8.webm": {"codec": "libvpx"},
    "vp9.webm": {"codec": "libvpx-vp9", "options": {"g": "10", "cpu-used": "8"}},
    "grey.mkv": {"codec": "ffv1", "pix_fmt": "gray"},
    "interlaced.mts": {"container": "mpegts", "options": INTERLACED},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj422p"},
    "mpeg4.avi": {"codec": "mpeg4", "options": {"bf": "2"}},
    "mpeg4.mp4": {"codec": "mpeg4"},
    "mpeg2.mpg": {"codec": "mpeg2video", "options": {"bf": "2"}},
    "windows.wmv": {"codec": "wmv2"},
    "animation.gif": {"codec": "gif", "pix_fmt": "rgb8"},
    "odd.mp4": {"pictures": [stamped(number, 47, 65) for number in range(30)], "pix_fmt": "yuv444p"},
    "threaded.mp4": {},
}


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_reads_and_seeks_alike(tmp_path, name, monkeypatch):
    if name == "threaded.mp4":
        monkeypatch.setattr(decoding, "_SINGLE_THREAD_PIXELS", 0)
    video = VideoSource(write_video(tmp_path / name, rate=25, **KINDS[name]))
    frames = list(video.frames(None))
    assert [stamp_of(frame.pixels) for frame in frames] == [frame.number for frame in frames] == [*range(30)]
    assert [frame.time_seconds for frame in frames] == pytest.approx(np.arange(30) / 25, abs=1e-3)
    assert {frame.pixels.shape for frame in frames} == {(47, 65, 3) if name == "odd.mp4" else (48, 64, 3)}
    assert video.losses == []
    assert [frame.name for frame in video.frames()] == [f"{n:05d}" for n in (0, 5, 9, 13, 17, 21, 25)]
    assert video.estimate_count() == 7
    for wanted in ([29], [7], [10], [15, 16], [22, 0, 9, 23]):
        for fetched, number in zip(video.fetch(wanted), sorted(wanted), strict=True):
            assert (fetched.number, fetched.time_seconds) == (number, frames[number].time_seconds)
            assert np.array_equal(fetched.pixels, frames[number].pixels)


@settings(max_examples=15)
@given(
    steps_ms=st.lists(st.sampled_from([1, 33, 34, 165, 166, 167, 500, 2000]), max_size=30),
    first_ms=st.sampled_from([0, 1400]),
    suffix=st.sampled_from(["mp4", "mkv"]),
    start=st.integers(0, 30),
)
def test_variable_rate_is_sampled_by_timestamp(tmp_path_factory, steps_ms, first_ms, suffix, start):
    times_ms = [0, *accumulate(steps_ms)]
    path = tmp_path_factory.mktemp("variable") / f"clip.{suffix}"
    video = VideoSource(write_video(path, len(times_ms), times_ms=[first_ms + time for time in times_ms]))
    ticks_ms = [Fraction(1000 * tick, 6) for tick in range(times_ms[-1] * 6 // 1000 + 2)]
    firsts = (next((n for n, time in enumerate(times_ms) if time >= tick - 1), None) for tick in ticks_ms)
    expected = sorted(set(firsts) - {None})
    found = [(frame.number, stamp_of(frame.pixels), frame.time_seconds) for frame in video.frames()]
    assert found == [(number, number, times_ms[number] / 1000) for number in expected]
    assert video.losses == []
    assert [frame.number for frame in video.frames(start=start)] == [n for n in expected if n >= start]


def test_ntsc_rate_is_not_rounded(tmp_path):
    video = VideoSource(write_video(tmp_path / "ntsc.mp4", 61, rate=Fraction(30000, 1001)))
    frames = list(video.frames())
    assert [frame.number for frame in frames] == [*range(0, 61, 5)]
    assert frames[-1].time_seconds == 2.002


@pytest.mark.parametrize(("count", "suffix"), [(4, "mp4"), (4, "avi"), (1, "mp4"), (1, "mkv"), (1, "h264")])
def test_a_slow_or_single_frame_video_gives_every_frame_once(tmp_path, count, suffix):
    video = VideoSource(write_video(tmp_path / f"lapse.{suffix}", count, rate=Fraction(1, 2)))
    assert [(stamp_of(f.pixels), f.time_seconds) for f in video.frames()] == [
        (n, 2 * n) for n in range(count)
    ]
    assert video.losses == []


def test_included_frames_leave_the_sampling_as_it_was(tmp_path):
    video = VideoSource(write_video(tmp_path / "clip.mp4", 12))
    assert [frame.number for frame in video.frames(include={4, 5, 11})] == [0, 4, 5, 10, 11]


def test_frames_trimmed_off_by_an_edit_list_are_not_frames(tmp_path):
    video = VideoSource(write_video(tmp_path / "trimmed.mp4", 20, times_ms=[*range(-120, 680, 40)]))
    assert [(f.number, stamp_of(f.pixels)) for f in video.frames(None)] == [(n, n + 3) for n in range(17)]
    assert video.losses == []


def test_time_runs_on_through_recordings_joined_end_to_end(tmp_path):
    pictures = [stamped(number) for number in range(20)]
    parts = [write_video(tmp_path / f"{n}.ts", pictures[n : n + 10], rate=25).read_bytes() for n in (0, 10)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    frames = list(VideoSource(tmp_path / "joined.ts").frames(None))
    assert [(stamp_of(f.pixels), f.time_seconds) for f in frames] == [(n, n / 25) for n in range(20)]


def test_fetching_a_late_frame_decodes_only_from_its_keyframe(tmp_path, monkeypatch):
    video = VideoSource(write_video(tmp_path / "clip.mp4", 100))
    decoded, original = [], decoding.Decoded
    monkeypatch.setattr(decoding, "Decoded", lambda *fields: decoded.append(fields[0]) or original(*fields))
    assert [stamp_of(frame.pixels) for frame in video.fetch([31, 92])] == [31, 92]
    assert decoded == [30, 31, 90, 91, 92]


def test_the_first_frames_of_a_long_video_wait_for_no_more_than_its_opening(tmp_path, monkeypatch):
    scans, original = [], timeline.Scan
    monkeypatch.setattr(timeline, "_OPENING_FRAMES", 50)
    monkeypatch.setattr(timeline, "Scan", lambda *given: scans.append(original(*given)) or scans[-1])
    video = VideoSource(write_video(tmp_path / "clip.mp4", 120))
    frames = video.frames()
    assert video.estimate_count() == 24
    assert [stamp_of(frame.pixels) for frame in (next(frames), next(frames), *video.fetch([12]))] == [
        0,
        5,
        12,
    ]
    assert [scan.count for scan in scans] == [50]
    assert [stamp_of(frame.pixels) for frame in frames] == [*range(10, 120, 5)]
    assert [scan.count for scan in scans] == [50, 120]


def test_memory_does_not_hold_past_frames(tmp_path):
    pictures = [stamped(0, 240, 320)] * 100
    video = VideoSource(write_video(tmp_path / "long.mp4", pictures, options={"preset": "ultrafast"}))
    process = psutil.Process()
    resident = [process.memory_info().rss for _ in range(3) for _ in video.frames(None)]
    assert max(resident[100:]) - max(resident[:10]) < 30 * pictures[0].nbytes


def test_requests_that_make_no_sense_are_named(tmp_path):
    video = VideoSource(write_video(tmp_path / "clip.mp4", 5))
    for number in (-1, 5):
        with pytest.raises(VcodError, match=f"frame {number} is outside the video"):
            list(video.fetch([number]))
    with pytest.raises(VcodError, match="not 0"):
        list(video.frames(0))


def test_capture_time_follows_the_frame(tmp_path):
    def date(stream):
        stream.container.metadata["creation_time"] = "2024-05-06T07:08:09Z"

    dated = VideoSource(write_video(tmp_path / "dated.mp4", 2, prepare=date))
    assert dated.capture_time(60, 2.0) == datetime.fromisoformat("2024-05-06T07:08:11")
    in_utc = VideoSource(write_video(tmp_path / "dated.mkv", 2, prepare=date))  # As Matroska states.
    assert in_utc.capture_time() == datetime.fromisoformat("2024-05-06T07:08:09Z")
    assert VideoSource(write_video(tmp_path / "undated.mp4", 2)).capture_time() is None


def test_tags_that_are_not_utf_8_do_no_harm(tmp_path):
    def tag(stream):
        stream.container.metadata["title"] = stream.metadata["handler_name"] = "Foret"

    path = write_video(tmp_path / "tagged.mp4", 2, prepare=tag)
    assert path.read_bytes().count(b"Foret") == 2
    path.write_bytes(path.read_bytes().replace(b"Foret", "Forêt".encode("latin-1")))
    assert [stamp_of(frame.pixels) for frame in VideoSource(path).frames(None)] == [0, 1]


@pytest.mark.parametrize("suffix", ["mkv", "mp4", "avi"])
def test_sound_that_outlasts_the_picture_is_no_loss(tmp_path, suffix):
    video = VideoSource(
        write_video(tmp_path / f"sound.{suffix}", 12, prepare=lambda stream: add_silence(stream.container))
    )
    assert [stamp_of(frame.pixels) for frame in video.frames(None)] == [*range(12)]
    assert video.losses == []
