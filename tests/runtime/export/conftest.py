import os

import pytest

import vcod
from tests.networks import tiny_network

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Before any test imports ONNX Runtime.


@pytest.fixture(scope="session")
def weights(preset, backbone, tmp_path_factory):
    network = tiny_network(preset, backbone)
    network.architecture = network.architecture.model_copy(update={"still_side": 168})
    network.save(path := tmp_path_factory.mktemp("weights") / "tiny.safetensors")
    return path


@pytest.fixture(scope="session")
def exported(weights, tmp_path_factory):
    return vcod.export(tmp_path_factory.mktemp("exported") / "model.onnx", weights=weights)
