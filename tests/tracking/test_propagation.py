import numpy as np

from tests.tracking.scenes import BLUE, RED, SHAPE, disc, iou, scene, segmenter
from vcod.media.sequence import ArraySource
from vcod.tracking import Prompt, follow_both_ways, propagate

SOURCE = ArraySource(
    "two", [scene((60 + 5 * step, 90, RED), (200, 50 + 5 * step, BLUE)) for step in range(5)]
)
FRAMES = list(SOURCE.frames())
FIRST = {1: {2: Prompt(mask=disc(70, 90))}}


def logits(frames, prompts):
    return [found[1].logits.tobytes() for _, found in propagate(segmenter(), frames, prompts) if 1 in found]


def test_passes_depend_neither_on_their_order_nor_on_other_objects():
    forward, backward = logits(FRAMES, FIRST), logits(FRAMES[::-1], FIRST)
    both = FIRST | {2: {3: Prompt(mask=disc(200, 65))}}
    assert len(forward) == len(backward) == 3
    assert logits(FRAMES[::-1], both) == backward
    assert logits(FRAMES, both) == forward


def test_no_frame_is_read_before_it_is_asked_for():
    frames = iter(FRAMES)
    next(propagate(segmenter(), frames, FIRST))
    assert next(frames).number == 1


def test_between_prompts_the_nearer_wins(monkeypatch):
    monkeypatch.setattr("vcod.tracking.both_ways._PIECE_FRAMES", 2)
    prompts = {1: {0: Prompt(mask=disc(60, 90)), 4: Prompt(mask=disc(200, 70))}}
    masks = [found[1].mask() for _, found in follow_both_ways(segmenter(), SOURCE, prompts)]
    assert iou(masks[1], disc(65, 90)) > 0.85
    assert iou(masks[3], disc(200, 65)) > 0.85


def test_an_empty_mask_ends_an_object_without_erasing_its_past():
    prompts = {1: {0: Prompt(mask=disc(60, 90)), 3: Prompt(mask=np.zeros(SHAPE, bool))}}
    present = [found[1].is_present for _, found in follow_both_ways(segmenter(), SOURCE, prompts)]
    assert present == [True, True, True, False, False]
