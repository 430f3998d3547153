import numpy as np
import pytest

from tests.datasets.building import moca_boxes, pairs, save, square, write
from vcod.datasets import open_dataset
from vcod.datasets.camouflage import surround_match
from vcod.datasets.coverage import coverage
from vcod.datasets.statistics import measure


def test_an_object_matches_until_its_lightness_colour_or_texture_differs():
    ground = np.random.default_rng(0).normal(110, 20, (96, 96, 1)).clip(0, 255).astype(np.uint8).repeat(3, 2)
    mask = np.zeros((96, 96), bool)
    mask[24:72, 24:72] = True
    assert surround_match(ground, mask) > 0.9
    for inside in (ground // 3, ground + np.array([40, 0, 0], np.uint8), np.full_like(ground, 110)):
        assert surround_match(np.where(mask[..., None], inside, ground), mask) < 0.3
    assert surround_match(ground, np.ones_like(mask)) is None
    assert surround_match(ground, np.zeros_like(mask)) is None


def test_sizes_shapes_and_rules(tmp_path):
    for name in ("crab", "eel", "owl"):
        pairs(tmp_path / name)
    eel = square(0)
    eel[10:12, 5:17] = 255
    save(tmp_path / "eel/GT/00000.png", eel)
    save(tmp_path / "eel/GT/00005.png", square(0))
    write(
        tmp_path / "attributes.csv",
        "clip,motion,category\ncrab,object,animal\neel,camera,animal\nowl,drone,\n",
    )
    statistics = measure(open_dataset(tmp_path))
    assert [clip.size for clip in statistics.clips] == pytest.approx([256 / 3072, 24 / 3072, 256 / 3072])
    assert [clip.elongation for clip in statistics.clips] == pytest.approx([1, 6, 1])
    verdicts = [rule.verdict for rule in coverage(statistics)[1:]]
    assert verdicts == ["unknown", "not met", "partly met", "met", "not met"]


def test_boxes_give_a_size_but_no_match(tmp_path):
    statistics = measure(open_dataset(moca_boxes(tmp_path)))
    assert statistics.clips[0].sizes == pytest.approx([200 / 3072, 144 / 3072])
    assert coverage(statistics)[0].verdict == "unknown"
