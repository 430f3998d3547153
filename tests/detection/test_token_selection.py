"""Which patches are encoded, and where the others' features come from."""

import numpy as np
import pytest

from vcod.detection.preprocess import PreparedFrame
from vcod.detection.token_selection import TokenSelector
from vcod.motion.cues import CELLS_PER_PATCH, CUE_CHANNELS, RELATIVE_SPEED
from vcod.motion.flow import Motion, pixel_grid
from vcod.runtime.base import NetworkOutput

ROWS, COLUMNS = 20, 30


class Recorder:
    """Answers with the logits that a view carries as its pixels."""

    def full_pass(self, logits, cues, previous):
        return self.sparse_pass(logits, cues, previous, None, []), []

    def sparse_pass(self, logits, cues, previous, selection, cache):
        self.selection = selection
        return NetworkOutput(logits[None], [0], [])

    def fresh(self):
        return (self.selection.places[1:] < len(self.selection.fresh)).reshape(ROWS, COLUMNS)

    def source_columns(self):
        return ((self.selection.places[1:] - len(self.selection.fresh) - 1) % COLUMNS).reshape(ROWS, COLUMNS)


def in_cells(region, side):
    patches = np.zeros((ROWS, COLUMNS), bool)
    patches[region] = True
    return np.kron(patches, np.ones((side, side), bool))


def view(pan_patches=0.0, found=np.s_[:0], moving=np.s_[:0]):
    """`pan_patches` is None after a cut."""
    cues = np.zeros((ROWS * CELLS_PER_PATCH, COLUMNS * CELLS_PER_PATCH, CUE_CHANNELS), np.uint8)
    cues[..., RELATIVE_SPEED] = 200 * in_cells(moving, CELLS_PER_PATCH)
    flow = pixel_grid(*cues.shape[:2]) + np.float32([(pan_patches or 0) * CELLS_PER_PATCH, 0])
    logits = np.where(in_cells(found, CELLS_PER_PATCH // 2), np.float32(5), np.float32(-9))
    return PreparedFrame(None, logits, cues, None if pan_patches is None else Motion(flow, flow))


def after(*views):
    selector, runtime = TokenSelector(), Recorder()
    for one in views:
        selector.run(runtime, one)
    return runtime


def test_objects_motion_and_new_ground_are_encoded_and_little_else():
    fresh = after(view(None, found=np.s_[12:15, 10:13]), view(2, moving=np.s_[17:19, 20:22])).fresh()
    assert fresh[11:16, 7:12].all()
    assert fresh[16:20, 19:23].all()
    assert fresh[:, -2:].all()
    assert fresh.mean() < 0.2


def test_the_place_that_an_object_left_is_encoded_until_the_next_full_pass():
    here = np.s_[15:18, 20:23]
    assert after(view(None, found=here), view(), view(), view()).fresh()[here].all()
    assert not after(view(None), view(), view(), view()).fresh()[here].any()


def test_a_pan_of_less_than_a_patch_a_frame_adds_up():
    runtime = after(view(None), *[view(0.3)] * 10)
    assert (runtime.source_columns() - np.arange(COLUMNS))[~runtime.fresh()].tolist() == [3] * (
        ~runtime.fresh()
    ).sum()
    assert runtime.fresh()[:, -3:].all()


@pytest.mark.parametrize(
    "views",
    [[view(None)], [view()] * 12, [view(20)], [view(found=np.s_[:14]), view()]],
    ids=["a cut", "twelve frames", "a fast pan", "a large object"],
)
def test_the_whole_frame_is_encoded_again_after(views):
    assert after(view(None), *views).selection is None
    assert after(view(None), *views[:-1], view(None), view()).selection
