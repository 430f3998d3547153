"""The contract that every preset keeps."""

from itertools import islice

import numpy as np
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from torch.nn import functional as F

from tests.networks import batch, cues_of, random_frame
from vcod.errors import VcodError
from vcod.models.attention import asymmetric_attention
from vcod.models.encoders.registry import PRESETS
from vcod.models.oscnet.network import OSCNet
from vcod.runtime.eager import EagerRuntime


def assert_twice_equals_plain_backbone(network, plain):
    (frame,) = batch(random_frame(network, 0))
    image = ((frame - network.mean) / network.deviation).permute(0, 3, 1, 2)
    with torch.no_grad():
        embedding = network.embed(frame)
        levels = network.encoder.mix(embedding, network.encoder.remember(embedding))
        expected = plain.eval()(image, output_hidden_states=True).hidden_states
    if network.architecture.encoder == "dinov2":
        expected = [expected[block][:, 1:] for block in (*network.architecture.taps, 12)]
        levels = [level.flatten(2).transpose(1, 2) for level in levels]
    assert len(levels) == 4
    torch.testing.assert_close(levels, list(expected), atol=2e-3, rtol=1e-4)


@pytest.mark.parametrize("preset", ["small", "paper"], indirect=True)
def test_one_image_twice_equals_the_plain_backbone_at_initialisation(preset, backbone):
    network = OSCNet(PRESETS[preset].model_copy(update={"side": 128}), backbone).eval()
    assert_twice_equals_plain_backbone(network, transformers.AutoModel.from_pretrained(backbone))


def test_one_image_twice_equals_the_published_dinov2():
    network = OSCNet(PRESETS["small"].model_copy(update={"side": 168})).eval()
    assert_twice_equals_plain_backbone(
        network, transformers.AutoModel.from_pretrained("facebook/dinov2-small")
    )


def test_information_flows_forward_in_time_only(network, monkeypatch):
    memories, remember = [], network.encoder.remember

    def record(embedding):
        memories.append(remember(embedding))
        return memories[-1]

    monkeypatch.setattr(network.encoder, "remember", record)
    first, second, third = (random_frame(network, seed) for seed in range(3))
    with torch.no_grad():
        after_first = network.predict(*batch(first, second, cues_of(second))).maps[0]
        network.predict(*batch(first, third, cues_of(third)))
        after_third = network.predict(*batch(third, second, cues_of(second))).maps[0]
    torch.testing.assert_close(memories[0], memories[1], atol=0, rtol=0)
    assert not torch.allclose(memories[0][-1], memories[2][-1])
    assert (after_first - after_third).abs().max() > 1e-4


def test_streaming_equals_pairwise_inference(network):
    frames = [random_frame(network, seed) for seed in range(4)]
    runtime, memory = EagerRuntime(network, "cpu"), ()
    for previous, current in zip([frames[0], *frames], frames, strict=False):
        [streamed], _, memory = runtime.run([current], [cues_of(current)], memory)
        with torch.no_grad():
            pairwise = network.predict(*batch(previous, current, cues_of(current))).maps[0]
        torch.testing.assert_close(torch.from_numpy(streamed), pairwise[0, 0], atol=1e-5, rtol=0)


@pytest.mark.parametrize(("sizes", "half", "tolerance"), [((3, 2), False, 1e-4), ((1, 4), True, 0.1)])
def test_batches_and_half_precision_give_what_single_frames_do(network, sizes, half, tolerance):
    def logits(runtime, sizes):
        frames, memory, maps = (random_frame(network, seed) for seed in range(5)), (), []
        for size in sizes:
            chunk = list(islice(frames, size))
            found, _, memory = runtime.run(chunk, list(map(cues_of, chunk)), memory)
            maps += list(found)
        return np.stack(maps)

    single = logits(EagerRuntime(network, "cpu"), [1] * 5)
    together = logits(EagerRuntime(network, "cpu", half=half), sizes)
    np.testing.assert_allclose(together, single, atol=tolerance * np.abs(single).max())


@pytest.mark.parametrize("shape", [(1, 1), (720, 1280), (5000, 3)])
def test_five_outputs_train_every_trainable_weight(network, shape):
    previous, current = (random_frame(network, seed, shape) for seed in range(2))
    outputs = network.train().predict(*batch(previous, current, cues_of(current)))
    assert [output.shape[:2] for output in outputs.maps] == [(1, 1)] * 5
    assert outputs.maps[0].shape[2] * 4 >= current.shape[0]
    sum(output.square().mean() for output in (*outputs.maps, outputs.presence)).backward()
    for name, parameter in network.named_parameters():
        assert (parameter.grad is not None) == parameter.requires_grad, name


@pytest.mark.parametrize("size", [(37, 61), (300, 200)])
def test_it_is_a_module_on_float_frames_of_any_size(network, size):
    previous, current = torch.rand(2, 2, 3, *size, generator=torch.Generator().manual_seed(0))
    logits = network(previous, current)
    assert (logits.shape, logits.dtype) == ((2, 1, *size), torch.float32)
    torch.testing.assert_close(network(previous[1:], current[1:]), logits[1:], atol=1e-4, rtol=0)
    logits.mean().backward()
    assert any(one.grad.any() for one in network.decoder.parameters() if one.grad is not None)
    with pytest.raises(VcodError, match=r"\(N, 3, H, W\), but previous is torch.uint8"):
        network(previous.byte(), current)


def test_both_frames_share_one_softmax():
    torch.manual_seed(0)
    query, own, previous = torch.randn(1, 5, 4), torch.randn(1, 5, 8), torch.randn(1, 3, 8)
    context = torch.cat([own, previous], dim=1)
    expected = F.softmax(query @ context[..., :4].mT / 2, dim=-1) @ context[..., 4:]
    torch.testing.assert_close(asymmetric_attention(query, own, previous, heads=1), expected)


@given(st.sampled_from(list(PRESETS.values())), st.integers(1, 9000), st.integers(1, 9000))
def test_every_frame_costs_about_the_same(architecture, height, width):
    rows, columns = architecture.input_size(height, width)
    assert rows % architecture.stride == columns % architecture.stride == 0
    assert rows * columns == pytest.approx(architecture.side**2, rel=0.1)
