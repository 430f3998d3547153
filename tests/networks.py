"""Real networks at a size that tests can afford, on random backbones saved by `transformers`."""

import numpy as np
import torch
import transformers

from tests.models import conv_encoder
from vcod.models.encoders.registry import PRESETS
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import still_cues, thumbnail


def save_tiny_backbone(preset, folder):
    torch.manual_seed(0)
    if preset == "conv":
        return conv_encoder.save_backbone(folder)
    if preset == "paper":
        config = transformers.PvtV2Config(
            hidden_sizes=[8, 16, 20, 32], depths=[1, 2, 1, 1], mlp_ratios=[2] * 4
        )
        model = transformers.PvtV2ForImageClassification(config)  # As ImageNet weights are published.
    else:
        model = transformers.Dinov2Model(
            transformers.Dinov2Config(hidden_size=16, num_attention_heads=2, image_size=70)
        )
    shake(model.parameters(), 0.1)  # Fresh biases and scales are 0 and 1, which would hide a mix-up.
    model.save_pretrained(folder)
    return folder


def tiny_network(preset, backbone):
    """With adapters that are no longer zero, as after training."""
    torch.manual_seed(0)
    changes = {"backbone": str(backbone), "side": 128, "decoder_width": 8}
    network = OSCNet(PRESETS[preset].model_copy(update=changes)).eval()
    shake((parameter for name, parameter in network.named_parameters() if name.endswith(".up")), 0.1)
    shake(network.decoder.parameters(), 0.05)
    return network


def shake(parameters, deviation):
    for parameter in parameters:
        parameter.data += deviation * torch.randn_like(parameter)


def random_frame(network, seed, shape=(90, 160)):
    size = network.architecture.input_size(*shape)
    return np.random.default_rng(seed).integers(0, 256, (*size, 3), np.uint8)


def cues_of(frame):
    return still_cues(thumbnail(frame, 14))


def batch(*arrays):
    return [torch.from_numpy(array)[None] for array in arrays]
