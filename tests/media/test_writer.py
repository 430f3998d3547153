from pathlib import Path

import numpy as np
import pytest

from tests.browser import opened
from tests.media.footage import stamp_of, stamped
from vcod.media.images import read_image
from vcod.media.video import VideoSource
from vcod.media.writer import VideoWriter


def write(path, pictures, times=None):
    with VideoWriter(path) as writer:
        for pixels, time in zip(pictures, times or [None] * len(pictures), strict=True):
            writer.write(pixels, time)
    return path


def read(path):
    return list(VideoSource(path).frames(None))


def test_source_times_are_kept(tmp_path):
    times = [0, 0.1668, 0.2, 2.5, 3600]
    frames = read(write(tmp_path / "a.mp4", [stamped(number) for number in range(5)], times))
    assert [stamp_of(frame.pixels) for frame in frames] == [*range(5)]
    assert [frame.time_seconds for frame in frames] == pytest.approx(times, abs=1e-4)


@pytest.mark.parametrize(("times", "expected"), [(None, [0, 1 / 6, 2 / 6]), ([0, 0, 1], [0, 0, 1])])
def test_frames_without_a_time_of_their_own_are_all_kept(tmp_path, times, expected):
    frames = read(write(tmp_path / "a.mp4", [stamped(0)] * 3, times))
    assert [frame.time_seconds for frame in frames] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("size", "written"), [((1, 1), (2, 2)), ((47, 65), (48, 66)), ((32, 8192), (16, 4096))]
)
def test_sizes_become_even_and_at_most_4k(tmp_path, size, written):
    [frame] = read(write(tmp_path / "a.mp4", [np.full((*size, 3), 128, np.uint8)]))
    assert frame.pixels.shape[:2] == written


def test_another_shape_is_fitted_between_bars(tmp_path):
    _, tall = read(write(tmp_path / "a.mp4", [stamped(0), np.full((96, 32, 3), 255, np.uint8)]))
    assert np.flatnonzero(tall.pixels[24, :, 0] > 127).tolist() == [*range(24, 40)]


def test_a_failure_keeps_the_earlier_file_and_leaves_nothing(tmp_path):
    (tmp_path / "a.mp4").write_bytes(b"earlier")
    with pytest.raises(KeyboardInterrupt), VideoWriter(tmp_path / "a.mp4") as writer:
        writer.write(stamped(0))
        raise KeyboardInterrupt
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"earlier"]


@pytest.mark.unix
def test_a_folder_name_is_only_a_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert stamp_of(read(write(Path("concat:%d") / "a.mp4", [stamped(7)]))[0].pixels) == 7


def test_a_browser_plays_it_in_the_right_colours(tmp_path):
    colour = (200, 60, 40)
    video = write(tmp_path / "a.mp4", [np.full((721, 1281, 3), colour, np.uint8)] * 3, [0, 0.1, 0.2])
    (tmp_path / "a.html").write_text('<video src="a.mp4" muted></video>')
    with opened(tmp_path / "a.html") as page:
        play = (
            "v => new Promise((done, fail) => { v.onended = () => done(v.duration); v.play().catch(fail) })"
        )
        assert page.locator("video").evaluate(play) == pytest.approx(0.3, abs=0.01)
        page.locator("video").screenshot(path=tmp_path / "shown.png")
    for pixels in (read_image(tmp_path / "shown.png"), read(video)[0].pixels):
        np.testing.assert_allclose(pixels[300, 300].astype(int), colour, atol=4)
