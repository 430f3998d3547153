import struct
import zlib
from datetime import datetime

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tests.media.footage import stamped, write_image
from vcod.errors import VcodError
from vcod.media.images import image_capture_time, image_size, read_image


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif", "webp", "avif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_exif_orientation(tmp_path, suffix, orientation):
    image = Image.fromarray(stamped(11))
    image.getexif()[ExifTags.Base.Orientation] = orientation
    expected = np.asarray(ImageOps.exif_transpose(image), int)
    image.save(tmp_path / f"a.{suffix}", exif=image.getexif(), **{} if suffix == "tif" else {"quality": 100})
    np.testing.assert_allclose(read_image(tmp_path / f"a.{suffix}"), expected, atol=8)
    assert image_size(tmp_path / f"a.{suffix}") == expected.shape[:2]


def palette(**info):
    image = Image.new("P", (8, 8), 1)
    image.putpalette([0, 0, 0, 200, 100, 50])
    image.info.update(info)
    return image


@pytest.mark.parametrize(
    ("name", "image", "colour"),
    [
        ("grey.png", Image.new("L", (8, 8), 77), (77, 77, 77)),
        ("one-bit.png", Image.new("1", (8, 8), 1), (255, 255, 255)),
        ("16-bit.png", Image.new("I;16", (8, 8), 77 * 257), (77, 77, 77)),
        ("16-bit.tif", Image.new("I;16B", (8, 8), 77 * 257), (77, 77, 77)),
        ("16-bit.pgm", Image.new("I;16", (8, 8), 77 * 257), (77, 77, 77)),
        ("float.tif", Image.new("F", (8, 8), 0.2), (51, 51, 51)),
        ("cmyk.jpg", Image.new("CMYK", (8, 8), (55, 155, 205, 0)), (200, 100, 50)),
        ("palette.png", palette(), (200, 100, 50)),
        ("clear-palette.png", palette(transparency=1), (255, 255, 255)),
        ("opaque.png", Image.new("RGBA", (8, 8), (200, 100, 50, 255)), (200, 100, 50)),
        ("half-clear.png", Image.new("LA", (8, 8), (0, 128)), (127, 127, 127)),
    ],
)
def test_every_mode_becomes_8_bit_rgb(tmp_path, name, image, colour):
    image.save(tmp_path / name)
    pixels = read_image(tmp_path / name)
    assert (pixels.dtype, pixels.shape) == (np.uint8, (8, 8, 3))
    np.testing.assert_allclose(pixels[4, 4].astype(int), colour, atol=1)


def test_content_counts_for_more_than_the_name(tmp_path):
    path = write_image(tmp_path / "a.png", 5).rename(tmp_path / "a.jpg")
    assert np.array_equal(read_image(path), stamped(5))


@pytest.mark.parametrize(("kept_bytes", "cause"), [(0, "empty"), (2, "not an image"), (800, "damaged")])
def test_broken_files_name_their_cause(tmp_path, kept_bytes, cause):
    path = write_image(tmp_path / "a.jpg")
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(VcodError, match=f"a.jpg: .*{cause}"):
        read_image(path)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("side", [9000, 12000, 60000])
def test_an_enormous_image_is_refused_from_its_header(tmp_path, side):
    data = bytearray(write_image(tmp_path / "a.png").read_bytes())
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(VcodError, match="beyond the limit of 67 megapixels"):
        read_image(tmp_path / "a.png")


@pytest.mark.parametrize(
    ("taken", "zone", "expected"),
    [
        ("2024:05:06 07:08:09", "   :  ", "2024-05-06T07:08:09"),
        ("2024:05:06 07:08:09", "+02:00", "2024-05-06T07:08:09+02:00"),
        ("0000:00:00 00:00:00", "", None),
    ],
)
def test_capture_time(tmp_path, taken, zone, expected):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken, ExifTags.Base.OffsetTimeOriginal: zone}
    Image.new("RGB", (8, 8)).save(tmp_path / "a.jpg", exif=exif)
    assert image_capture_time(tmp_path / "a.jpg") == (expected and datetime.fromisoformat(expected))


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_is_read_without_its_end_marker_but_not_without_its_last_pixels(tmp_path, progressive):
    Image.fromarray(stamped(5)).save(path := tmp_path / "a.jpg", progressive=progressive)
    content, expected = path.read_bytes(), read_image(path)
    for lost_bytes in (1, 2):
        path.write_bytes(content[:-lost_bytes])
        assert np.array_equal(read_image(path), expected)
    path.write_bytes(content[:-40])
    with pytest.raises(VcodError, match="damaged"):
        read_image(path)


@pytest.mark.parametrize(
    "tags",
    [
        b"II*\0\x08\0\0\0\x09\0\x12\x01",
        b"II*\0\x08\0\0\0\x01\0\x69\x87\x04\0\x01\0\0\0\xff\xff\0\0\0\0\0\0",
        b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x02\0\0\0\x01\0\x01\0\0\0\0\0",
        b"not a TIFF header",
    ],
    ids=["cut short", "pointing nowhere", "too many values", "garbage"],
)
def test_odd_exif_makes_no_noise(tmp_path, recwarn, tags):
    Image.fromarray(stamped(5)).save(path := tmp_path / "a.jpg", exif=b"Exif\0\0" + tags)
    assert (read_image(path).shape[:2], image_capture_time(path)) == (image_size(path), None)
    assert not recwarn.list
