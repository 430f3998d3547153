import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vcod
from vcod.datasets import Sample
from vcod.datasets.synthetic.generator import Plan, generate_scene
from vcod.datasets.synthetic.materials import Materials
from vcod.training.augment.paper import augment
from vcod.training.data.loaders import FreshLoader
from vcod.training.data.pictures import Entry, Picture, Pool
from vcod.training.optimization import Schedule
from vcod.training.recipe import default_recipe


@pytest.mark.parametrize(("fine_tuning", "steps", "rate"), [(False, 80_000, 1e-4), (True, 10_000, 1e-5)])
def test_the_schedule_is_the_papers(fine_tuning, steps, rate):
    recipe = default_recipe("pvt_v2", fine_tuning=fine_tuning)
    schedule = Schedule(recipe, steps_per_epoch=7)
    assert (schedule.steps, recipe.batch_size, recipe.side, recipe.muon) == (steps, 12, 512, False)
    rates = [schedule.learning_rate(step) for step in (0, steps // 2, steps - 1)]
    assert rates == pytest.approx([rate, rate / 2, rate / steps])


@given(st.integers(0, 1000))
def test_both_frames_and_the_mask_are_augmented_alike(seed):
    alpha = cv2.circle(np.zeros((60, 90), np.float32), (30, 25), 18, 1, -1)
    image = (60 + 150 * alpha[..., None] * [1, 1, 0.8]).astype(np.uint8)
    result = augment(np.random.default_rng(seed), Picture(image, alpha, image.copy()), 64)
    assert result.image.shape == (64, 64, 3)
    assert np.array_equal(result.image, result.previous)
    if (result.alpha > 0.99).any():
        assert (
            result.image[result.alpha > 0.99].mean(-1).min()
            > result.image[result.alpha < 0.01].mean(-1).max()
        )


def test_scales_run_from_a_half_to_double():
    picture = Picture(np.zeros((40, 40, 3), np.uint8), np.ones((40, 40), np.float32))
    sides = [augment(np.random.default_rng(seed), picture, 96).alpha.sum() ** 0.5 for seed in range(200)]
    assert (min(sides), max(sides)) == pytest.approx((20, 80), abs=1.5)


@pytest.mark.parametrize("preset", ["paper"], indirect=True)
def test_a_small_model_learns_generated_clips_from_scratch(discs, backbone, tmp_path):
    materials = Materials(vcod.open_dataset(discs))
    for seed in range(10):
        scene = generate_scene(materials, Plan(area_share=0.12, size=(64, 64)), seed)
        for frame, ids in scene.film(1, 4):
            for kind, picture in (("Imgs", frame.pixels), ("GT", 255 * ids)):
                (folder := tmp_path / "clips" / f"clip{seed}" / kind).mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(folder / f"{frame.name}.png"), picture)
    (tmp_path / "tiny.toml").write_text("[architecture]\nside = 64\ndecoder_width = 16")
    options = {"preset": "paper", "backbone": backbone, "config": tmp_path / "tiny.toml", "device": "cpu"}
    settings = {"side": 64, "batch_size": 6, "validation_share": 0.2, "validations": 3, "precision": "fp32"}
    untrained, trained = (
        vcod.train(
            tmp_path / "clips", tmp_path / str(steps), steps=steps, learning_rate=5e-3, **options, **settings
        )
        for steps in (1, 150)
    )
    assert untrained.validation_iou < 0.2
    assert trained.validation_iou > 0.6


@pytest.mark.parametrize(("weights", "counts"), [((), [20, 20]), ((3, 1), [30, 10])])
def test_data_sets_are_drawn_by_their_weights(weights, counts):
    pool = Pool([Entry(Sample(str(number)), dataset=number // 20) for number in range(40)])
    recipe = default_recipe("pvt_v2", fine_tuning=False).model_copy(update={"dataset_weights": weights})
    loader = FreshLoader(pool, None, recipe, None)
    drawn = np.mean([np.bincount(loader.epoch_order(epoch) // 20) for epoch in range(50)], axis=0)
    assert drawn == pytest.approx(counts, abs=1)
