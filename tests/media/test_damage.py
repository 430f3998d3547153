"""Whatever can be decoded is read under its true number, and the rest is reported."""

import numpy as np
import pytest

from tests.media.footage import B_FRAMES, HEVC, add_silence, packet_spans, stamp_of, write_video, zero
from vcod.errors import VcodError
from vcod.media import decoding, timeline
from vcod.media.video import VideoSource

KINDS = {
    "h264.mp4": {"muxing": {"movflags": "faststart"}},
    "threaded.mp4": {"muxing": {"movflags": "faststart"}},
    "hevc.mp4": {"codec": "libx265", "options": HEVC, "muxing": {"movflags": "faststart"}},
    "mpeg4.mp4": {"codec": "mpeg4", "options": {"g": "10"}, "muxing": {"movflags": "faststart"}},
    "h264.mkv": {"muxing": {"cluster_time_limit": "300"}},
    "h264.ts": {"options": B_FRAMES | {"crf": "5"}},
    "h264.avi": {},
    "mjpeg.avi": {"codec": "mjpeg", "pix_fmt": "yuvj420p"},
    "h264.flv": {},
}


@pytest.fixture(params=KINDS)
def path(request, tmp_path, monkeypatch):
    if request.param == "threaded.mp4":
        monkeypatch.setattr(decoding, "_SINGLE_THREAD_PIXELS", 0)
    return write_video(tmp_path / request.param, 60, **KINDS[request.param])


def test_zeroed_bytes_mid_file(path):
    spans = packet_spans(path)
    zero(path, spans[23][0], spans[27][0])
    video = VideoSource(path)
    frames = {frame.number: frame for frame in video.frames(None)}
    assert 45 <= len(frames) < 60
    for number in (*range(20), *range(40, 60)):
        assert stamp_of(frames[number].pixels) == number
        assert frames[number].time_seconds == pytest.approx(number / 30, abs=1e-3)
    [loss] = video.losses
    assert loss.startswith(f"{path}: ")
    assert "could not be decoded" in loss
    for fetched in video.fetch([number for number in frames if number > 26]):
        assert np.array_equal(fetched.pixels, frames[fetched.number].pixels)
    with pytest.raises(VcodError, match="cannot be decoded"):
        list(video.fetch(set(range(60)) - set(frames)))


def test_a_truncated_file_with_more_frames_in_its_header(path):
    start, end = packet_spans(path)[40]
    path.write_bytes(path.read_bytes()[: (start + end) // 2])
    video = VideoSource(path)
    found = [(frame.number, stamp_of(frame.pixels)) for frame in video.frames(None)]
    assert len(found) >= 40
    assert all(number == stamp for number, stamp in found[:40])
    assert len(video.losses) == 1


def test_a_damaged_first_frame_moves_no_numbers_or_times(tmp_path):
    path = write_video(tmp_path / "clip.mp4", 30, rate=25)
    zero(path, *packet_spans(path)[0])
    video = VideoSource(path)
    found = [(frame.number, stamp_of(frame.pixels), frame.time_seconds) for frame in video.frames(None)]
    assert found == [(number, number, number / 25) for number in range(10, 30)]
    assert video.losses == [f"{path}: 10 frames could not be decoded, starting at frame 0"]


def test_a_video_with_no_decodable_frame_is_refused(tmp_path):
    path = write_video(tmp_path / "clip.mp4", 10)
    spans = packet_spans(path)
    zero(path, spans[0][0], spans[-1][1])
    with pytest.raises(VcodError, match="no frame of the video can be decoded"):
        VideoSource(path)


@pytest.mark.parametrize("harm", ["zeroed", "truncated"])
def test_a_broken_gif(tmp_path, harm):
    path = write_video(tmp_path / "a.gif", 20, rate=25, codec="gif", pix_fmt="rgb8")
    middle = path.stat().st_size // 2
    if harm == "zeroed":
        zero(path, middle, middle + 1500)
    else:
        path.write_bytes(path.read_bytes()[:middle])
    video = VideoSource(path)
    assert [stamp_of(frame.pixels) for frame in video.frames(None)][:8] == [*range(8)]
    assert len(video.losses) == 1


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.wmv", {"codec": "wmv2"}),
        ("a.flv", {"codec": "flv", "prepare": lambda stream: add_silence(stream.container, 4)}),
        ("a.ogv", {"codec": "libvpx"}),
        ("a.mxf", {"codec": "mpeg2video"}),
    ],
)
def test_an_early_end_is_told_from_a_true_one(tmp_path, name, options):
    path = write_video(tmp_path / name, 100, rate=25, **options)
    whole = VideoSource(path)
    assert (len(list(whole.frames(None))), whole.losses) == (100, [])
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    half = VideoSource(path)
    assert len(list(half.frames(None))) < 100
    assert "cut short" in half.losses[0] or "breaks off" in half.losses[0]


@pytest.mark.parametrize("damaged", [5, 23, 45])
def test_a_long_video_reads_as_if_it_had_been_surveyed_whole(path, monkeypatch, damaged):
    def read(start):
        video = VideoSource(path)
        frames = [(f.number, f.time_seconds, stamp_of(f.pixels)) for f in video.frames(None, start=start)]
        return frames, video.losses

    zero(path, *packet_spans(path)[damaged])
    expected = [read(start) for start in (0, 12, 40)]
    monkeypatch.setattr(timeline, "_OPENING_FRAMES", 50)
    assert [read(start) for start in (0, 12, 40)] == expected


def test_losses_are_known_as_soon_as_they_are_passed(tmp_path):
    path = write_video(tmp_path / "clip.mp4", 40)
    zero(path, *packet_spans(path)[20])
    video = VideoSource(path)
    has_losses = {frame.number: bool(video.losses) for frame in video.frames(None)}
    assert has_losses == {number: number > 20 for number in has_losses}
