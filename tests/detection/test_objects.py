import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from tests.painted import picture
from vcod.detection.postprocess.blobs import find_blobs


def probability(*boxes, level=204):
    return picture(*boxes, shape=(360, 640), level=level)[..., 0]


def test_separate_regions_are_objects_largest_first():
    blobs = find_blobs(probability((5, 7, 10, 20), (300, 200, 40, 30)), 0.5)
    assert [(blob.box, blob.area_pixels, blob.confidence) for blob in blobs] == [
        ((300, 200, 40, 30), 1200, 0.8),
        ((5, 7, 10, 20), 200, 0.8),
    ]


def test_an_animal_behind_a_stem_is_one_object_and_the_stem_is_not_in_it():
    (blob,) = find_blobs(probability((100, 50, 30, 20), (135, 50, 30, 20)), 0.5)
    assert (blob.box, blob.area_pixels) == ((100, 50, 65, 20), 1200)


def test_specks_are_dropped_but_a_thousandth_of_the_frame_is_kept():
    assert [blob.box for blob in find_blobs(probability((9, 9, 3, 3), (99, 99, 15, 15)), 0.5)] == [
        (99, 99, 15, 15)
    ]


def test_one_half_lies_between_127_and_128():
    assert not find_blobs(probability((9, 9, 30, 30), level=127), 0.5)
    assert find_blobs(probability((9, 9, 30, 30), level=128), 0.5)


@given(arrays(np.uint8, st.tuples(st.integers(1, 20), st.integers(1, 200))), st.floats(0.01, 1))
def test_blobs_share_out_exactly_the_pixels_that_reach_the_threshold(values, threshold):
    cover = np.zeros(values.shape, int)
    for blob in find_blobs(values, threshold):
        cover += blob.mask(values.shape)
    np.testing.assert_array_equal(cover, values >= threshold * 255)
