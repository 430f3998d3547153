import numpy as np
import pytest

from tests.tracking.scenes import BLUE, RED, SHAPE, disc, iou, scene, segmenter
from vcod.masks import Box
from vcod.tracking import Click, Prompt, Segment, paint_instances

PIXELS = scene((100, 90, RED), (200, 60, BLUE))


@pytest.mark.parametrize(
    "prompt",
    [
        Prompt(box=Box(84, 74, 33, 33)),
        Prompt(clicks=(Click(100, 90),)),
        Prompt(clicks=(Click(100, 90), Click(130, 90, on_object=False))),
        Prompt(mask_input=disc(101, 89, 17) * np.uint8(200)),
    ],
)
def test_every_kind_of_prompt_finds_the_object(prompt):
    best, *others = segmenter().segment(PIXELS, prompt)
    assert iou(best.mask(), disc(100, 90)) > 0.85
    assert iou(best.probability() > 127, best.mask()) > 0.99
    assert best.confidence > 0.5
    assert len(others) == 3


def test_an_exact_mask_is_kept_to_the_pixel():
    mask = disc(100, 90) ^ disc(100, 90, 8) | np.eye(*SHAPE, dtype=bool)
    [segment] = segmenter().segment(PIXELS, Prompt(mask=mask))
    assert np.array_equal(segment.mask(), mask)


def test_features_are_shared_by_content_until_newer_ones_push_them_out(monkeypatch):
    model, window = segmenter(), Box(0, 0, 64, 64)
    monkeypatch.setattr(model, "_features", type(model._features)())
    monkeypatch.setattr(model, "_cached_views", 1)
    first = model.view(PIXELS, window)
    assert model.view(PIXELS.copy(), window).coarse is first.coarse
    assert not np.array_equal(model.view(255 - PIXELS, window).coarse, first.coarse)
    assert model.view(PIXELS, window).coarse is not first.coarse


def test_a_contested_pixel_goes_to_the_surest_object():
    def segment(*logits, presence=1):
        return Segment((1, 3), Box(0, 0, 3, 1), np.array([logits], np.float32), 1, presence)

    segments = {1: segment(2, 1, -1), 2: segment(1, 3, -2), 3: segment(9, 9, 9, presence=0.2)}
    assert paint_instances(segments, (1, 3)).tolist() == [[1, 2, 0]]
