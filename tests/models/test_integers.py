import platform

import pytest
import torch
from torch import nn

from vcod.models.backbone import find_backbone
from vcod.models.checkpoint import open_checkpoint
from vcod.models.compiled import CompiledRuntime, ranges_file
from vcod.models.integers import IntegerLinear


def test_rounding_costs_little_even_beside_a_far_wider_channel():
    torch.manual_seed(0)
    linear, tokens = nn.Linear(64, 32), torch.randn(500, 64) + 1
    tokens[:, 0] *= 40
    ranges = torch.stack([tokens.amin(0), tokens.mean(0), tokens.amax(0)])
    with torch.no_grad():
        error = IntegerLinear(linear, ranges)(tokens) - linear(tokens)
        assert 0 < error.std() < 0.03 * linear(tokens).std()


@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="integers are used only on x86")
def test_the_shipped_backbone_really_runs_on_integers():
    checkpoint = open_checkpoint("small")
    assert ranges_file(find_backbone(checkpoint.architecture.backbone)).exists()
    model = CompiledRuntime(checkpoint, precision="integer")._request.get_compiled_model()
    layers = (node.get_rt_info() for node in model.get_runtime_model().get_ops())
    kinds = [one["runtimePrecision"].astype(str) for one in layers if one["layerType"] == "FullyConnected"]
    assert sum(kind in ("i8", "u8") for kind in kinds) > len(kinds) / 3


def test_another_backbone_has_no_ranges(backbone):
    assert not ranges_file(backbone).exists()
