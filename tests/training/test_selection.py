from types import SimpleNamespace

import pytest

from vcod.training.selection import copy_weights, settle
from vcod.training.state import State


@pytest.mark.parametrize("preset", ["small"], indirect=True)
@pytest.mark.parametrize(("calibrated_iou", "saved"), [(0.6, (9, 0.6)), (0.4, (0, 0.5))])
def test_a_gain_counts_only_if_it_outlasts_calibration(network, calibrated_iou, saved):
    start = copy_weights(network)
    history = [{"step": 0, "validation_iou": 0.5}, {"step": 9, "validation_iou": 0.7}]
    state = State(network, [], history=history, best={name: one + 1 for name, one in start.items()})
    validator = SimpleNamespace(calibrate_presence=lambda: 2, score=lambda decoder_only: (calibrated_iou, []))
    assert settle(state, validator, start)[1:] == saved
    assert all(one.equal(start[name]) for name, one in copy_weights(network).items()) == (saved[0] == 0)
