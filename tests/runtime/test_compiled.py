import logging
import os
import subprocess
import sys

import numpy as np
import pytest

from tests.networks import cues_of, random_frame, shake
from vcod.models.checkpoint import open_checkpoint
from vcod.runtime.base import TokenSelection
from vcod.runtime.compiled import CompiledRuntime, CompiledSparseRuntime
from vcod.runtime.eager import EagerRuntime


def saved(network, path):
    network.save(path)
    return open_checkpoint(path)


@pytest.mark.parametrize(
    ("preset", "kind"),
    [("conv", CompiledRuntime), ("paper", CompiledRuntime), ("small", CompiledSparseRuntime)],
    indirect=["preset"],
)
def test_one_compiled_graph_agrees_with_eager_at_every_size(network, kind, tmp_path):
    compiled = kind(saved(network, tmp_path / "w.safetensors"), exact=True)
    eager = EagerRuntime(network, "cpu")
    for shape in [(90, 160), (100, 100), (300, 100)]:
        compiled_memory = eager_memory = ()
        for seed in range(3):
            frame = random_frame(network, seed, shape)
            *actual, compiled_memory = compiled.run([frame], [cues_of(frame)], compiled_memory)
            *expected, eager_memory = eager.run([frame], [cues_of(frame)], eager_memory)
            for output, reference in zip(actual, expected, strict=True):
                np.testing.assert_allclose(output, reference, atol=1e-3)


@pytest.mark.parametrize("preset", ["small"], indirect=True)
def test_a_sparse_pass_over_the_cached_frame_gives_the_full_pass_s_answer(network, tmp_path):
    runtime = CompiledSparseRuntime(saved(network, tmp_path / "w.safetensors"), exact=True)
    frame, other = random_frame(network, 0), random_frame(network, 1)
    encoded, cache = runtime.full_pass(frame, cues_of(frame), ())
    runtime.run([other], [cues_of(other)], ())  # As crop refinement would, which must not touch the backdrop.
    tokens, rng = np.arange(cache[0].shape[1]), np.random.default_rng(0)
    for count in (1, 10, len(tokens)):
        fresh = rng.permutation(tokens)[:count]
        places = count + tokens
        places[fresh] = np.arange(count)
        selection = TokenSelection(fresh, np.delete(tokens, fresh), places)
        same, changed = (
            runtime.sparse_pass(one, cues_of(frame), (), selection, cache) for one in (frame, other)
        )
        np.testing.assert_allclose(same.logits, encoded.logits, atol=1e-3)
        assert np.abs(changed.logits - encoded.logits).max() > 0.01


@pytest.mark.parametrize("preset", ["conv"], indirect=True)
def test_compiles_once_and_again_when_the_weights_change(network, tmp_path, caplog, monkeypatch):
    monkeypatch.setenv("VCOD_CACHE", str(tmp_path))
    caplog.set_level(logging.INFO, "vcod")
    path = tmp_path / "w.safetensors"
    checkpoint = saved(network, path)
    for _ in range(2):
        CompiledRuntime(checkpoint)
    assert caplog.text.count("Compiling") == 1
    shake(network.decoder.parameters(), 0.1)
    CompiledRuntime(saved(network, path))
    assert caplog.text.count("Compiling") == 2


WATCHED_RUN = """
import sys
watched = ("socket.connect", "socket.getaddrinfo", "os.fork")
sys.addaudithook(lambda event, args: event in watched and print(event))
from vcod.models.checkpoint import open_checkpoint
from vcod.runtime.opening import open_runtime
open_runtime(open_checkpoint(sys.argv[1]), "cpu")
print("telemetry:", any(name.startswith("openvino_telemetry.") for name in sys.modules))
print("torch:", "torch" in sys.modules)
"""


@pytest.mark.parametrize("preset", ["small"], indirect=True)
def test_compiling_sends_nothing_and_a_warm_start_needs_no_torch(network, tmp_path):
    network.save(tmp_path / "w.safetensors")
    # OpenVINO keeps quiet by itself when CI is set.
    environment = {name: value for name, value in os.environ.items() if name != "CI"}
    command = [sys.executable, "-c", WATCHED_RUN, tmp_path / "w.safetensors"]
    cold, warm = (
        subprocess.check_output(
            command, env=environment | {"VCOD_CACHE": str(tmp_path)}, text=True
        ).splitlines()
        for _ in range(2)
    )
    assert cold == ["telemetry: False", "torch: True"]
    assert warm == ["telemetry: False", "torch: False"]
