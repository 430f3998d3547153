import av
import cv2
import numpy as np
import pytest
from PIL import Image

from vcod.media.images import read_image
from vcod.media.sequence import ImageSource
from vcod.media.video import VideoSource

RAMP = np.tile(np.repeat(np.arange(0, 256, 15), 4), (24, 1))


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("12-bit.tif", (16 * RAMP).astype(np.uint16)),
        ("centikelvin.png", (29_000 + RAMP).astype(np.uint16)),
        ("celsius.tif", (RAMP / 9 - 12).astype(np.float32)),
        ("faint.tif", (RAMP / 9000).astype(np.float32)),
        ("12-bit-colour.tif", np.dstack([16 * RAMP] * 3).astype(np.uint16)),
        ("12-bit-colour.png", np.dstack([16 * RAMP] * 3).astype(np.uint16)),
    ],
)
def test_a_picture_is_scaled_by_its_real_range(tmp_path, name, values):
    cv2.imwrite(str(tmp_path / name), values)
    np.testing.assert_allclose(read_image(tmp_path / name)[..., 1].astype(int), RAMP, atol=1)


def test_deep_colours_keep_their_order(tmp_path):
    cv2.imwrite(str(tmp_path / "a.png"), np.full((8, 8, 3), (0, 1000, 4000), np.uint16))
    assert read_image(tmp_path / "a.png")[0, 0].tolist() == [255, 64, 0]


@pytest.mark.parametrize("no_data", [0, -9999, np.nan])
def test_stuck_pixels_and_empty_margins_do_not_flatten_it(tmp_path, no_data):
    values = (29_000 + RAMP).astype(np.float32)
    values[:4], values[10, 10] = no_data, 65535
    Image.fromarray(values).save(tmp_path / "a.tif")
    np.testing.assert_allclose(read_image(tmp_path / "a.tif")[12:, :, 0].astype(int), RAMP[12:], atol=1)


@pytest.mark.parametrize("kind", ["images", "video"])
def test_a_warm_animal_s_arrival_does_not_change_the_ground(tmp_path, kind):
    frames = [(7000 + RAMP).astype(np.uint16) for _ in range(3)]
    frames[2][:6, :6] = 7000 + 510
    if kind == "images":
        for number, values in enumerate(frames):
            Image.fromarray(values).save(tmp_path / f"{number}.tif")
        source = ImageSource("a", tmp_path, sorted(tmp_path.iterdir()))
    else:
        with av.open(tmp_path / "a.mkv", "w") as video:
            stream = video.add_stream("ffv1", 6, width=72, height=24, pix_fmt="gray16le")
            for values in frames:
                video.mux(stream.encode(av.VideoFrame.from_ndarray(values, "gray16le")))
        source = VideoSource(tmp_path / "a.mkv")
    shown = [frame.pixels[..., 0].astype(int) for frame in (*source.fetch([0]), *source.frames())]
    for pixels in shown:
        np.testing.assert_allclose(pixels[6:], RAMP[6:] / 2, atol=1)
    assert shown[-1][0, 0] == 255
