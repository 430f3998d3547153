"""OSCNet: one stream for two frames, from section 4.1 of the MSVCOD paper."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from vcod.errors import VcodError
from vcod.models.architecture import Architecture
from vcod.models.backbone import find_backbone
from vcod.models.cues import CUE_CHANNELS
from vcod.models.decoder import Decoder, Outputs
from vcod.models.dinov2 import Dinov2Encoder
from vcod.models.encoder import Embedding, Encoder
from vcod.models.pvt import PvtEncoder
from vcod.models.stem import DetailStem


def _load_encoder(architecture: Architecture, folder: Path) -> Encoder:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != architecture.encoder:
            raise VcodError(
                f"{folder} holds a {config['model_type']} model, but {architecture.encoder} is needed"
            )
        encoder = (
            Dinov2Encoder(config, architecture.taps, architecture.adapter_rank)
            if architecture.encoder == "dinov2"
            else PvtEncoder(config)
        )
        encoder.load_backbone(load_file(folder / "model.safetensors"))
    except (KeyError, ValueError, SafetensorError) as error:
        raise VcodError(f"{folder} is not a whole {architecture.encoder} backbone: {error!r}") from error
    return encoder


class OSCNet(nn.Module):
    """Frames are uint8 RGB, (batch, height, width, 3), at a size from `Architecture.input_size`."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, architecture: Architecture, backbone: str | Path | None = None) -> None:
        """Start from the pretrained backbone. `backbone` says where it is, if not where the preset says."""
        super().__init__()
        self.architecture = architecture
        width = architecture.decoder_width
        self.encoder = _load_encoder(architecture, find_backbone(str(backbone or architecture.backbone)))
        self.stem = DetailStem(CUE_CHANNELS, width) if architecture.detail_stem else None
        self.decoder = Decoder(
            self.encoder.widths, width, self.encoder.upscale, detailed=architecture.detail_stem
        )
        # ImageNet's statistics, which both backbones were trained with.
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]) * 255, persistent=False)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]) * 255, persistent=False)

    def normalised(self, frame: Tensor) -> Tensor:
        return ((frame.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)

    def embed(self, frame: Tensor) -> Embedding:
        return self.encoder.embed(self.normalised(frame))

    def decode(self, levels: list[Tensor], cues: Tensor) -> Outputs:
        """`cues` is a batch from `vcod.models.cues`."""
        details = self.stem(cues.permute(0, 3, 1, 2).float() / 64) if self.stem else None
        return self.decoder(levels, details)

    def forward(self, previous: Tensor, current: Tensor, cues: Tensor) -> Outputs:
        """Pairwise inference, as the paper states it."""
        memory = self.encoder.remember(self.embed(previous))
        return self.decode(self.encoder.mix(self.embed(current), memory), cues)

    def trained_state(self) -> dict[str, Tensor]:
        """Everything but the frozen backbone."""
        frozen = {name for name, parameter in self.named_parameters() if not parameter.requires_grad}
        return {name: tensor for name, tensor in self.state_dict().items() if name not in frozen}
