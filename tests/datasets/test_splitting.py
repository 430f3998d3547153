import shutil
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.datasets.building import names, pairs
from vcod import VcodError, split_dataset
from vcod.datasets import Clip, Dataset, Sample, open_dataset


def listed(attributes_by_name):
    clips = (
        Clip(name, (Sample("0"),), attributes=attributes) for name, attributes in attributes_by_name.items()
    )
    return Dataset("set", Path("set"), "memory", tuple(clips))


def in_test(dataset, **options):
    return [clip for clip in split_dataset(dataset, **options).dataset.clips if clip.split == "test"]


def test_a_quarter_of_every_stratum_by_seed():
    strata = [
        (scene, category) for scene in ("field", "desert", "jungle") for category in ("animal", "human")
    ]
    dataset = listed({f"{s}{c}_{n}": {"scene": s, "category": c} for s, c in strata for n in range(8)})
    chosen = in_test(dataset)
    assert Counter(tuple(clip.attributes.values())[:2] for clip in chosen) == dict.fromkeys(strata, 2)
    assert names(chosen) == names(in_test(dataset)) != names(in_test(dataset, seed=1))


@given(st.lists(st.integers(1, 4), min_size=2, max_size=25), st.floats(0.05, 0.95), st.integers(0, 99))
def test_a_source_is_never_on_both_sides(sizes, fraction, seed):
    dataset = listed({f"{i}-{n}": {"source": str(i)} for i, size in enumerate(sizes) for n in range(size)})
    chosen = in_test(dataset, test_fraction=fraction, seed=seed)
    counts = Counter(int(clip.attributes["source"]) for clip in chosen)
    assert all(count == sizes[source] for source, count in counts.items())
    assert 0 < len(chosen) < sum(sizes)
    assert abs(len(chosen) - fraction * sum(sizes)) <= max(sizes)


@pytest.mark.parametrize("seed", range(6))
def test_parts_of_a_video_are_known_by_name_or_by_sight(tmp_path, seed):
    for name in ("owl_4.1", "owl_4.2", "crab", "ibex", "moth", "yak"):
        pairs(tmp_path / name, ["00000"])
    shutil.copytree(tmp_path / "crab", tmp_path / "shore")
    chosen = set(names(in_test(tmp_path, test_fraction=0.45, seed=seed)))
    assert len(chosen) == 3
    assert len(chosen & {"owl_4.1", "owl_4.2"}) != 1
    assert len(chosen & {"crab", "shore"}) != 1


def test_stills_are_split_singly_and_the_table_reads_back(tmp_path):
    root = pairs(tmp_path / "polyps", "abcdefgh")
    result = split_dataset(root, table := tmp_path / "split.csv")
    clips = open_dataset(root, table).clips
    assert clips == result.dataset.clips
    assert {clip.name: len(clip.frames) for clip in clips} == {"polyps_train": 6, "polyps_test": 2}
    with pytest.raises(VcodError, match="already exists"):
        split_dataset(root, table)


def test_one_video_cannot_be_split():
    with pytest.raises(VcodError, match="one video"):
        split_dataset(listed({"a": {"source": "x"}, "b": {"source": "x"}}))
