"""The choice of a device, with imitations of the GPUs that this machine may lack."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch.torch_version import TorchVersion

from tests.networks import cues_of, random_frame
from vcod.errors import VcodError
from vcod.runtime import devices
from vcod.runtime.devices import choose_device
from vcod.runtime.eager import EagerRuntime

on_cpu = devices._probe


@pytest.fixture(autouse=True)
def forgetting():
    yield
    devices._best_device.cache_clear()
    devices._fault_of.cache_clear()


def with_cards(monkeypatch, *cards):
    """Each card is a function from the CPU's answers to its own."""
    devices._best_device.cache_clear()
    monkeypatch.setattr(sys, "platform", "win32")
    monkeypatch.setattr(torch.cuda, "device_count", lambda: len(cards))
    kinds = {"cpu": list} | {f"cuda:{index}": card for index, card in enumerate(cards)}
    monkeypatch.setattr(devices, "_probe", lambda device: kinds[device](on_cpu("cpu")))


def too_old(_):
    raise RuntimeError("CUDA error: no kernel image is available\nCompile with TORCH_USE_CUDA_DSA")


@pytest.mark.parametrize(
    ("card", "cause"),
    [
        (too_old, "(CUDA error: no kernel image is available)"),
        (lambda values: [0] * len(values), "differ from the CPU's"),
        (lambda values: [float("nan")] * len(values), "differ from the CPU's"),
    ],
)
def test_a_card_that_is_listed_but_unusable_gives_the_cpu_and_one_line(monkeypatch, caplog, card, cause):
    with_cards(monkeypatch, card)
    assert [choose_device("auto") for _ in range(2)] == ["cpu", "cpu"]
    [line] = caplog.messages
    assert line.endswith(cause)
    with pytest.raises(VcodError, match="cuda cannot be used"):
        choose_device("cuda")


def test_the_first_sound_card_is_chosen(monkeypatch):
    with_cards(monkeypatch, too_old, lambda values: [value + 0.003 for value in values])
    assert choose_device("auto") == "cuda:1"


def test_mps_is_used_only_when_asked_for_and_with_a_torch_that_gets_it_right(monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    monkeypatch.setattr(devices, "_probe", lambda _: on_cpu("cpu"))
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.12.0"))
    assert (choose_device("auto"), choose_device("mps")) == ("cpu", "mps")
    monkeypatch.setattr(torch, "__version__", TorchVersion("2.9.1"))
    with pytest.raises(VcodError, match=r"upgrade to 2\.12"):
        choose_device("mps")


@pytest.mark.parametrize("preset", ["small"], indirect=True)
def test_a_device_that_is_not_thread_safe_serves_one_thread_at_a_time(network, monkeypatch):
    monkeypatch.setattr(devices, "is_thread_safe", lambda _: False)
    events = []
    network.decoder.register_forward_pre_hook(lambda *_: events.append("in") or time.sleep(0.05))
    network.decoder.register_forward_hook(lambda *_: events.append("out"))
    frame = random_frame(network, 0)
    with ThreadPoolExecutor(3) as threads:
        list(threads.map(lambda _: EagerRuntime(network, "cpu").run([frame], [cues_of(frame)], ()), range(3)))
    assert events == ["in", "out"] * 3


@pytest.mark.parametrize(("name", "message"), [("tpu", "unknown device 'tpu'"), ("cuda:99", "not available")])
def test_a_bad_device_is_named(name, message):
    with pytest.raises(VcodError, match=message):
        choose_device(name)
