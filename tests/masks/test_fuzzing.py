"""Whatever a picture file or an RLE string holds, it is read or refused in a line."""

import struct
import zlib
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.fuzzing import generators, mutate_bytes, works_or_names
from tests.masks.shapes import awkward
from vcod import VcodError
from vcod.evaluation.predictions import Run
from vcod.masks import DAVIS_PALETTE, Encoding, decode_rle, encode_rle, read_instances
from vcod.masks.polygons import fill_rings
from vcod.masks.reading import describe_oddity
from vcod.masks.rle import check_rle, merge_rles, rle_area
from vcod.media.images import image_capture_time, image_size, page_count, read_image

KINDS = (
    "L.png P.png RGBA.png I;16.png RGB.jpg CMYK.jpg P.gif P.bmp L.tif F.tif RGB.webp L.pgm RGB.jp2 RGB.avif"
)


def with_true_checksums(png):
    """Otherwise nearly all damage to a PNG would stop at the first check."""
    data, at = bytearray(png), 8
    while at + 12 <= len(data) and (end := at + 8 + int.from_bytes(data[at : at + 4])) + 4 <= len(data):
        data[end : end + 4], at = struct.pack(">I", zlib.crc32(data[at + 4 : end])), end + 4
    return bytes(data)


@pytest.mark.filterwarnings("ignore:::PIL")
@pytest.mark.parametrize("kind", KINDS.split())
def test_fuzzed_pictures(tmp_path, kind):
    mode, path = kind.split(".")[0], tmp_path / kind.replace(";", "")
    image, exif = Image.fromarray(awkward()).convert(mode), Image.Exif()
    if mode == "P":
        image.putpalette(DAVIS_PALETTE.tobytes())
    exif[0x0112], exif.get_ifd(0x8769)[0x9003] = 6, "2024:05:01 06:30:00"
    image.save(path, **({"exif": exif} if mode.startswith("RGB") else {}))
    data = path.read_bytes()
    assert read_instances(path).shape == read_image(path).shape[:2] == image_size(path)
    for rng in generators(20):
        damaged = mutate_bytes(data, rng)
        path.write_bytes(with_true_checksums(damaged) if path.suffix == ".png" else damaged)
        for read in (image_capture_time, page_count, describe_oddity, Run(tmp_path, {}).read):
            with works_or_names(path):
                read(path)
        with works_or_names(path):
            assert read_image(path).shape == (*image_size(path), 3)
        with works_or_names(path):
            assert read_instances(path, rng.choice(list(Encoding))).shape == image_size(path)


@given(st.text("0123456OP`o", max_size=8))
def test_an_rle_that_passes_is_read_alike_by_pycocotools(counts):
    for rle in ({"size": [2, 3], "counts": counts}, {"size": [2, 3], "counts": f"021O1{counts}"}):
        with suppress(VcodError):
            mask = decode_rle(check_rle(rle))
            assert rle_area(rle) == mask.sum()
            assert merge_rles(rle, rle, intersect=True) == encode_rle(mask)


@pytest.mark.parametrize("counts", ["021O1P", "00006", "PPPPPP06"], ids=["cut", "empty runs", "too long"])
def test_an_rle_that_pycocotools_would_overrun_is_refused(counts):
    with pytest.raises(VcodError):
        check_rle({"size": [2, 3], "counts": counts})


@given(st.lists(st.tuples(*[st.floats(-1e6, 1e6) | st.integers(-2, 9)] * 2), min_size=1, max_size=8))
def test_any_polygon_fills_the_same_either_way_round(points):
    ring = np.array(points, np.float64)
    assert np.array_equal(fill_rings([ring], 6, 7), fill_rings([ring[::-1]], 6, 7))
