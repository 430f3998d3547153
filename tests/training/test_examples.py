from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vcod.datasets import open_dataset
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.errors import VcodError
from vcod.models.encoders.registry import PRESETS
from vcod.training.augment.animation import previous_frame
from vcod.training.augment.scenes import SCENES, Composite, Stage
from vcod.training.data.examples import SceneExamples
from vcod.training.data.pictures import Picture
from vcod.training.data.splits import split_pools
from vcod.training.recipe import Recipe


@pytest.fixture(scope="module")
def pool(discs):
    return split_pools([open_dataset(discs)], 0.2, 0)[0]


def names(pool):
    return {entry.sample.name for entry in pool.entries}


def test_test_folders_reach_neither_training_nor_validation(discs):
    training, validation = map(names, split_pools([open_dataset(discs)], 0.25, 0))
    assert len(validation) == 3
    assert training | validation == {f"train{index}" for index in range(12)}
    assert not training & validation
    with pytest.raises(VcodError, match="outside its test"):
        split_pools([open_dataset(discs / "test")], 0.25, 0)


@given(st.integers(0, 1000))
def test_clips_of_one_video_stay_together(seed):
    clips = tuple(
        Clip(
            f"{video}{part}",
            tuple(Sample(f"{video}{part}{frame}", Path("image"), labels=object()) for frame in range(3)),
            attributes={"source": video},
        )
        for video in "abcd"
        for part in range(2)
    )
    pools = split_pools([Dataset("clips", Path(), "plain", clips)], 0.25, seed)
    training, validation = ({name[0] for name in names(pool)} for pool in pools)
    assert (len(training), len(validation), training & validation) == (3, 1, set())
    assert [(not one.before, not one.after) for one in pools[1].entries] == [(1, 0), (0, 0), (0, 1)] * 2


def redness(image):
    return image[..., 0].astype(int) - image[..., 1]


@given(st.integers(0, 1000))
def test_masks_follow_their_objects(pool, seed):
    natural, empty = (
        SCENES[kind](np.random.default_rng(seed), pool, Stage((84, 112))) for kind in ("natural", "empty")
    )
    assert ((redness(natural.image) > 30) == (natural.alpha > 0.5)).mean() > 0.99
    assert not empty.alpha.any()
    assert (redness(empty.image) > 130).mean() < 0.001


def test_distant_objects_go_down_to_a_thousandth_of_the_frame(pool):
    shares = [
        SCENES["distant"](np.random.default_rng(seed), pool, Stage((168, 224))).alpha.mean()
        for seed in range(40)
    ]
    assert 0.0005 < min(shares) < 0.0015
    assert max(shares) > 0.02


@given(st.integers(0, 1000))
def test_an_example_depends_on_its_seed_alone(pool, index):
    maker = SceneExamples(pool, PRESETS["small"], Recipe(side=112))
    first, other, again = (maker.make(number)[0] for number in (index, index + 1, index))
    assert np.array_equal(first.cues, again.cues)
    assert not np.array_equal(first.current, other.current)
    assert first.target.shape == first.cues[::2, ::2].shape[:2]


def test_an_empty_example_has_a_twin_that_differs_in_motion_alone(pool):
    maker = SceneExamples(pool, PRESETS["small"], Recipe(side=168, scenes={"empty": 1}))
    twins = [examples for examples in map(maker.make, range(8)) if len(examples) == 2]
    assert twins
    for empty, twin in twins:
        assert np.array_equal(empty.current, twin.current)
        assert (empty.target.any(), twin.target.any(), twin.needs_motion) == (False, True, True)


def test_of_a_single_clip_the_end_is_held_apart(caplog):
    frames = tuple(Sample(str(number), Path("image"), labels=object()) for number in range(10))
    training, validation = split_pools([Dataset("one", Path(), "plain", (Clip("only", frames),))], 0.2, 0)
    assert (len(training.entries), names(validation)) == (8, {"8", "9"})
    assert "no second video" in caplog.text


def test_a_neighbour_across_a_cut_is_dropped(tmp_path):
    """Numbered pictures of one size open as a clip, related or not."""
    rng = np.random.default_rng(0)
    first, unrelated = (cv2.resize(rng.integers(0, 256, (18, 24, 3), np.uint8), (160, 120)) for _ in range(2))
    for number, image in enumerate([first, np.roll(first, 3, axis=1), unrelated, first]):
        for kind, picture in (("Imgs", image), ("GT", np.full((120, 160), 255, np.uint8))):
            (tmp_path / kind).mkdir(exist_ok=True)
            cv2.imwrite(str(tmp_path / kind / f"{number}.png"), picture)
    entries = [one for pool in split_pools([open_dataset(tmp_path)], 0.2, 0) for one in pool.entries]
    for _ in range(2):  # The second time, from memory.
        assert [one.read_as_filmed().previous is not None for one in entries] == [False, True, False, False]
    assert entries[2].read(rng).previous is None


@given(st.integers(0, 1000))
def test_an_invented_frame_has_the_object_elsewhere_and_only_once(seed):
    ground = np.full((120, 160, 3), (0, 90, 30), np.uint8)
    alpha = cv2.circle(np.zeros((120, 160), np.float32), (80, 60), 12, 1, -1)
    backdrop = Picture(ground, 0 * alpha, previous=ground)
    still = Composite(np.where(alpha[..., None], 250, ground), alpha, backdrop=backdrop, needs_motion=True)
    before = previous_frame(np.random.default_rng(seed), still)[..., 0] > 125
    assert 0.5 < before.sum() / alpha.sum() < 1.6
    assert not np.array_equal(before, alpha > 0)
