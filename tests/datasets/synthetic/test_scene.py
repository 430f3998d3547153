import cv2
import numpy as np
import pytest

from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.datasets.synthetic.silhouette import lizard


def clip(seed):
    return list(hidden_lizard(seed, width=480, height=270, fps=1))


def test_the_seed_decides_the_clip():
    first, again, other = (np.stack([frame.pixels for frame, _ in clip(seed)]) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.parametrize("seed", range(3))
def test_a_small_animal_of_the_ground_s_colour_walks_in_full_view(seed):
    columns = []
    for frame, mask in clip(seed):
        assert 0.01 < mask.mean() < 0.03
        assert mask[1:-1, 1:-1].sum() == mask.sum()
        inside, outside = frame.pixels[mask], frame.pixels[~mask]
        assert (abs(inside.mean(axis=0) - outside.mean(axis=0)) < 0.5 * outside.std(axis=0)).all()
        assert frame.pixels.any(axis=2).all(), "the camera left the ground"
        columns.append(mask.nonzero()[1].mean())
    assert (np.diff(columns) > 20).all()


def test_the_lizard_is_in_one_piece_and_its_stride_repeats():
    start, half, whole = (lizard(200, strides) for strides in (0.25, 0.75, 1.25))
    assert cv2.connectedComponents(start.view(np.uint8))[0] == 2
    assert (start ^ whole).sum() < 10 < 500 < (start ^ half).sum()
