"""What is refused, and that opening a file reads only that file."""

import re
import socket
from pathlib import Path

import av
import pytest

from tests.media.footage import add_silence, stamp_of, write_image, write_video
from vcod.errors import VcodError
from vcod.media import limits
from vcod.media.container import check_header
from vcod.media.video import VideoSource


def refusal(path):
    with pytest.raises(VcodError, match=f"^{re.escape(str(path))}: [^\n]+$") as caught:
        VideoSource(path)
    return str(caught.value)


@pytest.mark.parametrize("suffix", ["mp4", "avi", "h264", "gif", "ts"])
@pytest.mark.parametrize(("content", "cause"), [(b"", "empty"), (b"field notes\n" * 500, "not a video")])
def test_empty_files_and_other_content(tmp_path, suffix, content, cause):
    path = tmp_path / f"clip.{suffix}"
    path.write_bytes(content)
    assert cause in refusal(path).removeprefix(str(path))


def test_audio_only(tmp_path):
    with av.open(str(tmp_path / "call.mp4"), "w") as output:
        add_silence(output)
    assert "audio but no video" in refusal(tmp_path / "call.mp4")


def test_a_recording_cut_off_before_its_index(tmp_path):
    path = write_video(tmp_path / "clip.mp4")
    path.write_bytes(path.read_bytes()[:2000])
    assert "cut short" in refusal(path)


def test_an_enormous_frame_is_refused_from_its_header(tmp_path):
    path = tmp_path / "vast.y4m"
    path.write_bytes(b"YUV4MPEG2 W12000 H12000 F25:1 C420jpeg\nFRAME\n")
    assert "12000×12000 pixels is beyond the limit" in refusal(path)


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "avi", "ts", "h264"])
def test_the_size_is_known_without_a_decoder(tmp_path, suffix, monkeypatch):
    monkeypatch.setattr(limits, "MAX_PIXELS", 64 * 48 - 1)
    with pytest.raises(VcodError, match="64×48 pixels is beyond"):
        check_header(write_video(tmp_path / f"clip.{suffix}", 3))


def test_8k_is_within_the_limit():
    limits.check_size(4320, 8192, "8K")
    with pytest.raises(VcodError):
        limits.check_size(8640, 15360, "16K")


@pytest.mark.parametrize("suffix", ["mp4", "m3u8"])
def test_playlists_lead_nowhere(tmp_path, suffix):
    write_video(tmp_path / "other.ts")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/other.ts"
        stream = "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n{}\n#EXT-X-ENDLIST\n"
        for text in (
            stream.format(address),
            stream.format("other.ts"),
            "ffconcat version 1.0\nfile other.ts\n",
        ):
            (tmp_path / f"list.{suffix}").write_text(text)
            assert "not a video" in refusal(tmp_path / f"list.{suffix}")
        with pytest.raises(BlockingIOError):
            server.accept()


@pytest.mark.unix
@pytest.mark.parametrize("name", ["concat:a.mp4|a.mp4", "file:a.mp4", "%d.mp4", "-é 森 [1] 100%?#.mp4"])
def test_a_name_is_only_a_name(tmp_path, name, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for decoy in ("a.mp4", "1.mp4"):
        write_video(tmp_path / decoy, 1)
    write_video(tmp_path / name, 3, container="mp4")
    assert [stamp_of(frame.pixels) for frame in VideoSource(Path(name)).frames(None)] == [0, 1, 2]


def test_a_pattern_does_not_gather_images(tmp_path):
    write_image(tmp_path / "1.png")
    (tmp_path / "%d.png").write_text("not a picture")
    assert "not a video" in refusal(tmp_path / "%d.png")
