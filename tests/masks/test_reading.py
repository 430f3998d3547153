import cv2
import numpy as np
import pytest
from PIL import Image

from tests.masks.shapes import awkward
from vcod import VcodError, masks
from vcod.masks import Encoding
from vcod.masks.reading import describe_oddity

MASK = np.zeros((48, 64), bool)
MASK[8:32, 16:40] = True
GREY = MASK.astype(np.uint8) * 255
FULL, NONE = np.full_like(GREY, 255), np.zeros_like(GREY)


def picture(*channels):
    return Image.fromarray(np.dstack(channels) if len(channels) > 1 else channels[0])


def indexed(indices, palette):
    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(palette)
    return image


SOFT = np.where(MASK, 255, cv2.blur(GREY, (3, 3))).astype(np.uint8)
SAVED = {
    "L 0/255": picture(GREY),
    "L 0/1": picture(GREY // 255),
    "L 0/128": picture(GREY & 128),
    "1-bit": Image.fromarray(MASK),
    "16-bit": picture(MASK.astype(np.uint16) * 65535),
    "16-bit 0/1": picture(MASK.astype(np.uint16)),
    "soft": picture(SOFT),
    "P DAVIS": indexed(MASK, masks.DAVIS_PALETTE.tobytes()),
    "P DAVIS 0/255": indexed(GREY, masks.DAVIS_PALETTE.tobytes()),
    "P grey": picture(GREY).convert("P"),
    "P grey 0/1": picture(GREY // 255).convert("P"),
    "P soft": picture(SOFT).convert("P"),
    "P white first": indexed(~MASK, [255, 255, 255, 0, 0, 0]),
    "P all black": indexed(MASK, [0] * 6),
    "LA opaque": picture(GREY, FULL),
    "LA in alpha": picture(FULL, GREY),
    "RGB": picture(GREY, GREY, GREY),
    "RGB dark red": picture(GREY & 128, NONE, NONE),
    "RGB soft blue": picture(NONE, NONE, SOFT),
    "RGBA opaque": picture(GREY, GREY, GREY, FULL),
    "RGBA black on clear": picture(NONE, NONE, NONE, GREY),
    "RGBA tint": picture(FULL, NONE, NONE, GREY // 3),
    "RGBA all clear": picture(GREY, GREY, GREY, NONE),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_encoding_is_the_same_single_object(tmp_path, name):
    SAVED[name].save(path := tmp_path / "mask.png")
    assert np.array_equal(masks.read_mask(path), MASK)
    assert np.array_equal(masks.read_instances(path), MASK.astype(np.uint8))


@pytest.mark.parametrize("level", [255, 100])
@pytest.mark.parametrize("mode", ["L", "RGB"])
def test_jpeg_ringing_is_not_an_object(tmp_path, mode, level):
    shifted = np.roll(MASK, (3, 3), (0, 1))  # Off the 8×8 blocks, where the ringing is.
    picture(shifted * np.uint8(level)).convert(mode).save(path := tmp_path / "mask.jpg", quality=75)
    assert np.array_equal(masks.read_mask(path), shifted)


@pytest.mark.parametrize(
    "image", [picture(NONE), picture(NONE, FULL), picture(FULL, NONE), picture(NONE).convert("P")]
)
def test_empty_masks_stay_empty(tmp_path, image):
    image.save(path := tmp_path / "mask.png")
    assert not masks.read_mask(path).any()


def test_soft_edges_are_cut_above_128(tmp_path):
    picture(np.array([[0, 128, 129, 255]], np.uint8)).save(path := tmp_path / "mask.png")
    assert masks.read_mask(path).tolist() == [[False, False, True, True]]
    assert masks.read_mask(path, Encoding.NON_ZERO).tolist() == [[False, True, True, True]]


def test_exif_orientation_is_applied(tmp_path):
    exif = Image.Exif()
    exif[274] = 6
    picture(np.rot90(GREY)).save(path := tmp_path / "mask.png", exif=exif)
    assert np.array_equal(masks.read_mask(path), MASK)


def test_ids_and_void_survive_an_indexed_png(tmp_path):
    instances = awkward()
    instances[0] = masks.VOID
    masks.write_instances(path := tmp_path / "mask.png", instances)
    assert np.array_equal(masks.read_instances(path), instances)
    assert np.array_equal(masks.read_mask(path), awkward() > 0)
    assert masks.DAVIS_PALETTE[[1, 2, 255]].tolist() == [[128, 0, 0], [0, 128, 0], [224, 224, 192]]


@pytest.mark.parametrize(
    ("name", "oddity"),
    [("L 0/255", None), ("P DAVIS", None), ("L 0/1", "values 0/1"), ("RGB", "mode RGB")],
)
def test_oddities_are_described(tmp_path, name, oddity):
    SAVED[name].save(path := tmp_path / "mask.png")
    assert describe_oddity(path) == oddity


@pytest.mark.parametrize("kept_bytes", [0, 20, 70])
def test_a_cut_file_is_named(tmp_path, kept_bytes):
    picture(GREY).save(path := tmp_path / "cut.png")
    path.write_bytes(path.read_bytes()[:kept_bytes])
    with pytest.raises(VcodError, match=r"cut\.png"):
        masks.read_mask(path)


def test_a_huge_mask_is_refused(tmp_path):
    Image.new("1", (9000, 9000)).save(path := tmp_path / "huge.png")
    with pytest.raises(VcodError, match="9000×9000"):
        masks.read_mask(path)
