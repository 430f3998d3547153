"""Masks for tests."""

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays

any_mask = arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12), fill=st.nothing())


def awkward():
    """Ids 1, 2 and 7: a ring with an island, two blobs of which one is in a corner, and 1-pixel lines."""
    instances = np.zeros((48, 64), np.uint8)
    instances[4:24, 4:24] = 1
    instances[8:20, 8:20] = 0
    instances[12:15, 12:15] = 1
    instances[30:36, 5:11] = instances[42:, 58:] = 2
    instances[2, 30:60] = 7
    instances[np.arange(10, 25), np.arange(35, 50)] = 7
    return instances
