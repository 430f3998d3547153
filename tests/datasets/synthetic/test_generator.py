import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vcod.datasets import open_dataset
from vcod.datasets.synthetic.generator import Plan, generate_scene
from vcod.datasets.synthetic.materials import Materials
from vcod.errors import VcodError

SIZE = (90, 160)
seeds = st.integers(0, 1000)


@pytest.fixture(scope="module")
def materials(discs):
    return Materials(open_dataset(discs))


def film(materials, seed, **plan):
    frames, instances = zip(*generate_scene(materials, Plan(size=SIZE, **plan), seed).film(2, 1), strict=True)
    return np.array([frame.pixels for frame in frames], int), np.array(instances)


@settings(max_examples=15)
@given(seeds, st.sampled_from([0.002, 0.01, 0.05]), st.integers(1, 2))
def test_masks_have_the_planned_objects_at_the_planned_size(materials, seed, share, objects):
    _, instances = film(materials, seed, area_share=share, objects=objects, motion="object")
    assert set(np.unique(instances)) == set(range(objects + 1))
    assert (instances == objects).mean() == pytest.approx(share, rel=0.5)


@settings(max_examples=15)
@given(seeds)
def test_under_a_still_camera_only_the_object_and_distractors_change(materials, seed):
    pixels, instances = film(materials, seed, motion="object", area_share=0.03)
    rows = np.flatnonzero(instances.any((0, 2)))
    changed_rows = np.flatnonzero((pixels[0] != pixels[1]).any((1, 2)))
    assert rows[0] - 2 <= changed_rows[0] <= changed_rows[-1] <= rows[-1] + 2
    for plan in ({"motion": "camera"}, {"motion": "object", "distractor": "water"}):
        pixels, instances = film(materials, seed, objects=0, **plan)
        assert (pixels[0] != pixels[1]).any()
        assert not instances.any()


def test_stems_hide_part_of_the_object(materials):
    (_, clear), (_, hidden) = (film(materials, 0, area_share=0.1, stems=stems) for stems in (0, 20))
    assert 0 < hidden.sum() < clear.sum()
    assert (hidden <= clear).all()


def test_test_pictures_and_impossible_plans_are_refused(discs):
    with pytest.raises(VcodError, match="outside its test split"):
        Materials(open_dataset(discs / "test"))
    with pytest.raises(VcodError, match="area_share=2"):
        Plan(area_share=2)
