import numpy as np
import pytest
from PIL import Image

from tests.evaluation.folders import SHAPE, grey, save, square
from vcod.errors import VcodError
from vcod.evaluation.predictions import Run
from vcod.masks import DAVIS_PALETTE

MASK = square()
ONES = MASK.astype(np.uint8)
SOFT = np.random.default_rng(0).integers(0, 256, SHAPE, np.uint8)


def indexed(indices, palette):
    image = Image.fromarray(indices)
    image.putpalette(np.asarray(palette, np.uint8).tobytes())
    return image


def read_first(tmp_path, *pictures, values="auto"):
    paths = [save(tmp_path / "clip" / f"{index}.png", picture) for index, picture in enumerate(pictures)]
    return Run(tmp_path, {"clip": paths}, values).read(paths[0]).probability()


@pytest.mark.parametrize(
    "picture",
    [
        MASK,
        ONES,
        ONES * 2,
        ONES.astype(np.uint16),
        grey(MASK).astype(np.uint16),
        np.dstack([ONES] * 3),
        np.dstack([ONES * 128, ONES * 0, ONES * 0]),
        np.dstack([ONES * 0, grey(MASK)]),
        indexed(ONES * 3, DAVIS_PALETTE),
        indexed(ONES * 7, DAVIS_PALETTE),
        indexed(ONES, [0, 0, 0, 255, 255, 255]),
    ],
)
def test_masks_however_saved(tmp_path, picture):
    assert np.array_equal(read_first(tmp_path, picture), grey(MASK))


@pytest.mark.parametrize(
    "picture",
    [
        SOFT,
        SOFT * np.uint16(257),
        SOFT.astype(np.uint16),
        np.dstack([SOFT] * 3),
        np.dstack([SOFT, SOFT * 0 + 255]),
        indexed(255 - SOFT, np.arange(255, -1, -1).repeat(3)),
    ],
)
def test_probabilities_however_saved(tmp_path, picture):
    assert np.array_equal(read_first(tmp_path, picture), SOFT)


def test_a_dark_frame_among_soft_ones_is_a_probability(tmp_path):
    assert read_first(tmp_path, ONES, ONES, SOFT).max() == 1


def test_a_dark_frame_among_hard_ones_is_a_mask(tmp_path):
    assert read_first(tmp_path, ONES, grey(MASK)).max() == 255


def test_what_detect_wrote_is_a_probability_even_if_every_frame_is_dark(tmp_path):
    (tmp_path / "clip.jsonl").touch()
    assert read_first(tmp_path, ONES).max() == 1


def test_the_user_can_overrule_the_guess(tmp_path):
    assert read_first(tmp_path, ONES, values="probability").max() == 1
    assert read_first(tmp_path, ONES * 9, values="labels").max() == 255


def test_a_photograph_is_refused(tmp_path):
    with pytest.raises(VcodError, match="colour picture"):
        read_first(tmp_path, np.dstack([SOFT, SOFT[::-1], SOFT]))


@pytest.mark.parametrize("damage", [lambda data: data[:400], lambda data: data[:300] + bytes(9) + data[309:]])
def test_a_damaged_file_is_named(tmp_path, damage):
    path = save(tmp_path / "broken.png", SOFT)
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(VcodError, match=r"broken\.png"):
        Run(tmp_path, {}).read(path)
