"""A second encoder, whole in this file: four strided convolutions, of which the last sees both frames."""

import json

from safetensors.torch import save_file
from torch import nn

import vcod
from vcod.models.attention import asymmetric_attention
from vcod.models.encoders.base import Encoder


class ConvEncoder(Encoder):
    upscale = 1

    def __init__(self, config, architecture):
        super().__init__()
        self.widths = tuple(config["widths"])
        sizes = zip((3, *self.widths), self.widths, (4, 2, 2, 2), strict=False)
        self.stages = nn.ModuleList(nn.Conv2d(inputs, outputs, step, step) for inputs, outputs, step in sizes)

    def load_backbone(self, tensors):
        self.load_state_dict(tensors)

    def embed(self, image):
        levels = [image]
        for stage in self.stages:
            levels.append(stage(levels[-1]).tanh())
        return levels[1:]

    def remember(self, embedding):
        return [_keys_and_values(embedding[-1])]

    def mix(self, embedding, previous):
        *early, last = embedding
        own, before = _keys_and_values(last), previous[0] if previous else None
        attended = asymmetric_attention(last.flatten(2).mT, own, before, heads=1)
        return [*early, last + attended.mT.reshape(last.shape)]


def _keys_and_values(level):
    return level.flatten(2).mT.repeat(1, 1, 2)


vcod.register_encoder(
    vcod.EncoderSpec(
        "conv", ConvEncoder, patch_size=32, recipe={"side": 96, "decoder_share": 0, "muon": False}
    ),
    conv={"backbone": "a folder", "decoder_width": 16, "side": 512, "still_side": 512},
)


def save_backbone(folder):
    folder.mkdir(exist_ok=True)
    (folder / "config.json").write_text(
        json.dumps(config := {"model_type": "conv", "widths": [8, 8, 16, 16]})
    )
    save_file(ConvEncoder(config, None).state_dict(), folder / "model.safetensors")
    return folder
