"""OSCNet: one stream for two frames, from section 4.1 of the MSVCOD paper."""

import json
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.errors import VcodError
from vcod.files import replacing
from vcod.models.architecture import PRESENCE_GAIN, Architecture
from vcod.models.checkpoint import Checkpoint, header_of, open_checkpoint
from vcod.models.encoders.base import Embedding, Encoder
from vcod.models.encoders.registry import get_encoder
from vcod.models.hub import find_backbone
from vcod.models.oscnet.decoder import Decoder, Outputs
from vcod.models.oscnet.inputs import prepare_pair
from vcod.models.oscnet.stem import DetailStem
from vcod.motion.cues import CUE_CHANNELS


def _load_encoder(architecture: Architecture, folder: Path) -> Encoder:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if config["model_type"] != architecture.encoder:
            raise VcodError(
                f"{folder} holds a {config['model_type']} model, but {architecture.encoder} is needed"
            )
        encoder = get_encoder(architecture.encoder).build(config, architecture)
        encoder.load_backbone(load_file(folder / "model.safetensors"))
    except (KeyError, ValueError, SafetensorError) as error:
        raise VcodError(f"{folder} is not a whole {architecture.encoder} backbone: {error!r}") from error
    return encoder


class OSCNet(nn.Module):
    """Call it as any module. Its other methods take prepared frames: (batch, height, width, 3) RGB from 0 to
    255, at a size from `Architecture.input_size`.
    """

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
        self._frozen = {name for name, parameter in self.named_parameters() if not parameter.requires_grad}
        # ImageNet's statistics, which both backbones were trained with.
        self.register_buffer("mean", torch.tensor([0.485, 0.456, 0.406]) * 255, persistent=False)
        self.register_buffer("deviation", torch.tensor([0.229, 0.224, 0.225]) * 255, persistent=False)

    def normalised(self, frame: Tensor) -> Tensor:
        return ((frame.float() - self.mean) / self.deviation).permute(0, 3, 1, 2)

    def embed(self, frame: Tensor) -> Embedding:
        return self.encoder.embed(self.normalised(frame))

    def decode(self, levels: list[Tensor], cues: Tensor) -> Outputs:
        """`cues` is a batch from `vcod.motion.cues`."""
        details = self.stem(cues.permute(0, 3, 1, 2).float() / 64) if self.stem else None
        return self.decoder(levels, details)

    def predict(self, previous: Tensor, current: Tensor, cues: Tensor) -> Outputs:
        """Pairwise inference as the paper states it, on prepared frames."""
        memory = self.encoder.remember(self.embed(previous))
        return self.decode(self.encoder.mix(self.embed(current), memory), cues)

    def forward(self, previous: Tensor, current: Tensor) -> Tensor:
        """Logits (N, 1, H, W) for the current frames. They are those of `pairs` mode for a video.

        Args:
            previous, current: (N, 3, H, W) RGB from 0 to 1, at any size. For a still, give it twice.
        """
        for name, frames in (("previous", previous), ("current", current)):
            is_batch = isinstance(frames, Tensor) and frames.ndim == 4 and frames.shape[1] == 3
            if not (is_batch and frames.is_floating_point() and frames.shape == current.shape):
                found = (
                    f"{frames.dtype} {tuple(frames.shape)}" if isinstance(frames, Tensor) else type(frames)
                )
                raise VcodError(
                    f"both frames must be float tensors of one shape (N, 3, H, W), but {name} is {found}"
                )
        outputs = self.predict(*prepare_pair(previous, current, self.architecture))
        logits = outputs.maps[0].minimum(PRESENCE_GAIN * outputs.presence[:, None, None, None])
        return F.interpolate(logits, current.shape[2:], mode="bilinear")

    @classmethod
    def from_pretrained(cls, weights: str | Path = "small", backbone: str | Path | None = None) -> "OSCNet":
        """On the CPU, in eval mode. `weights` is `small`, `base`, a weights file or a run's folder."""
        return cls.from_checkpoint(open_checkpoint(weights), backbone)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint, backbone: str | Path | None = None) -> "OSCNet":
        network, tensors = cls(checkpoint.architecture, backbone), load_file(checkpoint.path)
        expected = network.trained_state()
        for name in sorted(tensors.keys() | expected.keys()):
            if name not in tensors or name not in expected or tensors[name].shape != expected[name].shape:
                used = backbone or checkpoint.architecture.backbone
                raise VcodError(f"{checkpoint.path} does not fit the backbone {used}: see {name}")
        network.load_state_dict(tensors, strict=False)
        return network.eval()

    def save(self, path: str | Path) -> None:
        """Write the trained tensors as a weights file, which `from_pretrained` and `--weights` take."""
        if any(one.requires_grad for name, one in self.named_parameters() if name in self._frozen):
            raise VcodError(
                "a weights file holds no frozen backbone, and this one was unfrozen: use torch.save"
            )
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in self.trained_state().items()}
        with replacing(Path(path)) as partial:
            partial.write_bytes(save(tensors, header_of(self.architecture)))

    def trained_state(self) -> dict[str, Tensor]:
        """Everything but the frozen backbone."""
        return {name: tensor for name, tensor in self.state_dict().items() if name not in self._frozen}
