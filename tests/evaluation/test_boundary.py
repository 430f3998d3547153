import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vcod.evaluation.boundary import boundary_f


def outline_points(mask):
    rows, columns = mask.shape
    return np.array(
        [
            (row, column)
            for row in range(rows)
            for column in range(columns)
            if (mask[row : row + 2, column : column + 2] != mask[row, column]).any()
        ]
    )


@given(st.integers(0, 2**32))
def test_equals_matching_every_pair_of_outline_points(seed):
    rng = np.random.default_rng(seed)
    predicted, true = rng.random((2, 8, 260)) < 0.02  # The diagonal gives a tolerance of 3 pixels.
    near = np.linalg.norm(outline_points(predicted)[:, None] - outline_points(true), axis=2) <= 3
    precision, recall = near.any(axis=1).mean(), near.any(axis=0).mean()
    assert boundary_f(predicted, true) == pytest.approx(2 * precision * recall / (precision + recall))


def test_masks_without_outlines_or_far_apart():
    nothing, left, right = np.zeros((3, 40, 40), bool)
    left[5:9, 5:9] = right[30:35, 30:35] = True
    assert boundary_f(nothing, nothing) == boundary_f(left, left) == 1
    assert boundary_f(nothing, left) == boundary_f(left, nothing) == boundary_f(left, right) == 0
