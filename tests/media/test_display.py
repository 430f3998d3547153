"""Frames look as they do in a player."""

from fractions import Fraction

import numpy as np
import pytest

from tests.media.footage import stamp_of, stamped, write_video
from vcod.media.video import VideoSource

LOSSLESS = {"qp": "0"}
COLOURS = np.array([[200, 40, 40], [40, 180, 60], [10, 10, 10], [245, 245, 245]], np.uint8)


def first_pixels(path):
    return next(VideoSource(path).frames()).pixels


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("anticlockwise", [0, 90, 180, 270])
def test_rotation_and_mirroring(tmp_path, anticlockwise, mirrored):
    def turn(stream):
        stream.set_display_rotation(anticlockwise, hflip=mirrored)

    expected = np.rot90(stamped(11), anticlockwise // 90)[:, :: -1 if mirrored else 1]
    shown = first_pixels(write_video(tmp_path / "turned.mp4", [stamped(11)], options=LOSSLESS, prepare=turn))
    assert shown.flags.c_contiguous
    np.testing.assert_allclose(shown, expected.astype(int), atol=2)


@pytest.mark.parametrize(("degrees", "size"), [(0, (48, 96)), (90, (96, 48))])
def test_wide_pixels_are_made_square_before_turning(tmp_path, degrees, size):
    def stretch(stream):
        stream.cctx.sample_aspect_ratio = Fraction(3, 2)
        stream.set_display_rotation(degrees)

    shown = first_pixels(write_video(tmp_path / "wide.mp4", [stamped(11)], prepare=stretch))
    assert shown.shape[:2] == size
    assert stamp_of(np.rot90(shown, -degrees // 90)) == 11


@pytest.mark.parametrize("pix_fmt", ["yuv420p", "yuv420p10le"])
@pytest.mark.parametrize("levels", [1, 2], ids=["limited", "full"])
@pytest.mark.parametrize(("matrix", "tag"), [("ITU601", 6), ("ITU709", 1), ("BT2020", 9)])
def test_colours_follow_the_matrix_and_range(tmp_path, matrix, tag, levels, pix_fmt):
    def label(stream):
        stream.cctx.colorspace, stream.cctx.color_range = tag, levels

    bars = np.tile(COLOURS.repeat(16, axis=0), (48, 1, 1))
    convert = {"dst_colorspace": matrix, "dst_color_range": levels}
    path = write_video(
        tmp_path / "bars.mp4", [bars], pix_fmt=pix_fmt, options=LOSSLESS, prepare=label, convert=convert
    )
    np.testing.assert_allclose(first_pixels(path)[:, 8::16], bars[:, 8::16].astype(int), atol=2)


def test_interlaced_motion_is_not_combed(tmp_path):
    combed = stamped(0b1111)
    combed[1::2] = stamped(0b11110000)[1::2]
    options = {"x264-params": "interlaced=1:tff=1", "crf": "5"}
    shown = first_pixels(write_video(tmp_path / "fields.ts", [combed] * 3, options=options))
    np.testing.assert_allclose(shown[:20], stamped(0b1111)[:20].astype(int), atol=8)


def test_a_change_of_size_mid_stream_keeps_the_first_size(tmp_path):
    small = write_video(tmp_path / "small.h264", 3)
    large = write_video(tmp_path / "large.h264", [stamped(number, 96, 128) for number in (3, 4, 5)])
    (tmp_path / "both.h264").write_bytes(small.read_bytes() + large.read_bytes())
    frames = VideoSource(tmp_path / "both.h264").frames(None)
    assert [(stamp_of(f.pixels), f.pixels.shape) for f in frames] == [(n, (48, 64, 3)) for n in range(6)]


def test_hdr_is_not_washed_out(tmp_path):
    def label(stream):
        stream.cctx.color_trc, stream.cctx.color_primaries = 16, 9  # PQ and BT.2020

    green_in_pq = np.full((48, 64, 3), (120, 140, 75), np.uint8)
    path = write_video(tmp_path / "hdr.mp4", [green_in_pq], pix_fmt="yuv420p10le", prepare=label)
    pixels = first_pixels(path)
    assert np.ptp(pixels, axis=(0, 1)).max() <= 2
    red, green, blue = pixels[24, 32]
    assert green > 170 and blue < 60 and red < 120
