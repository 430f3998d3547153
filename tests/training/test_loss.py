import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import uniform_filter

from vcod.models.oscnet.decoder import Outputs
from vcod.training.loss import boundary_weights, mask_loss, oscnet_loss, weighted_bce


def square():
    target = torch.zeros(1, 1, 96, 96)
    target[..., 20:50, 20:50] = 1
    return target


def test_the_bce_is_really_weighted():
    target = square()

    def cost_of_a_false_pixel(row, column):
        logits = 40 * target - 20
        logits[..., row, column] = 5
        return weighted_bce(logits, target, boundary_weights(target)).item()

    assert cost_of_a_false_pixel(35, 50) > 3 * cost_of_a_false_pixel(90, 90) > 0


@given(st.integers(0, 1000), st.sampled_from([0, 0.02, 0.5, 1]))
def test_the_loss_follows_its_definition(seed, share):
    rng = np.random.default_rng(seed)
    truth, logits = (rng.random((40, 50)) < share).astype(float), rng.normal(0, 2, (5, 40, 50))
    weights = 1 + 5 * np.abs(uniform_filter(truth, 31, mode="constant") - truth)
    expected = 0
    for p in 1 / (1 + np.exp(-logits)):
        expected -= (weights * np.log(np.where(truth, p, 1 - p))).sum() / weights.sum()
        both, total = (weights * p * truth).sum(), (weights * (p + truth)).sum()
        expected += 1 - (both + 1) / (total - both + 1)
    outputs = list(torch.tensor(logits)[:, None, None])
    assert mask_loss(outputs, torch.tensor(truth).float()[None, None]).item() == pytest.approx(
        expected, rel=1e-4
    )


def test_presence_is_taught_by_whether_the_frame_is_empty():
    presence = torch.zeros(2, requires_grad=True)
    maps = torch.zeros(2, 1, 96, 96, requires_grad=True)
    oscnet_loss(Outputs([maps] * 5, presence), torch.cat([square(), 0 * square()])).backward()
    assert presence.grad[0] < 0 < presence.grad[1]
    assert (maps.grad[1] > 0).all()
