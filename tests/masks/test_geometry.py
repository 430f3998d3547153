import numpy as np
import pytest
from hypothesis import example, given
from pycocotools import mask as coco

from tests.masks.shapes import any_mask, awkward
from vcod import VcodError
from vcod.masks import Box, bounding_box, decode_rle, encode_rle
from vcod.masks.polygons import fill_rings, join_rings, trace_rings
from vcod.masks.rle import from_runs, to_runs


def test_rle_runs_down_the_columns():
    assert encode_rle(np.array([[1, 0, 0], [1, 1, 0]], bool)) == {"size": [2, 3], "counts": "021O1"}


@given(any_mask)
@example(awkward().repeat(20, 0).repeat(20, 1) > 0)
def test_run_lengths_keep_every_pixel(mask):
    assert np.array_equal(decode_rle(encode_rle(mask)), mask)
    assert np.array_equal(from_runs(to_runs(mask), *mask.shape), mask)


@pytest.mark.parametrize("counts", ["021", "021O19", "0 21"])
def test_an_rle_that_does_not_fit_its_size_is_refused(counts):
    with pytest.raises(VcodError):
        decode_rle({"size": [2, 3], "counts": counts})


@given(any_mask)
@example(awkward() > 0)
def test_polygons_keep_every_pixel_apart_or_bridged(mask):
    rings = trace_rings(mask)
    assert np.array_equal(fill_rings(rings, *mask.shape), mask)
    if rings:
        assert np.array_equal(fill_rings([join_rings(rings)], *mask.shape), mask)


def test_polygons_lie_on_pixel_corners():
    mask = np.zeros((10, 10), bool)
    mask[2:6, 3:8] = True
    (ring,) = trace_rings(mask)
    assert sorted(ring.tolist()) == [[3, 2], [3, 6], [8, 2], [8, 6]]
    assert coco.area(coco.frPyObjects([ring.ravel().tolist()], 10, 10)) == [20]


@given(any_mask)
def test_boxes_agree_with_pycocotools(mask):
    expected = Box(*coco.toBbox(encode_rle(mask))) if mask.any() else None
    assert bounding_box(mask) == expected


def test_box_overlap():
    assert Box(0, 0, 4, 2).iou(Box(2, 0, 4, 2)) == pytest.approx(1 / 3)
    assert Box(0, 0, 2, 2).iou(Box(2, 0, 2, 2)) == 0
