"""The UNet-like decoder with linear adapters and five outputs (section 4.1 of the MSVCOD paper)."""

from torch import Tensor, nn
from torch.nn import functional as F

# Objects cover a few percent of a frame. Starting there spares the first steps from learning it.
_PRIOR_LOGIT = -3.0


def _resize(features: Tensor, like: Tensor) -> Tensor:
    if features.shape[2:] == like.shape[2:]:
        return features
    return F.interpolate(features, size=like.shape[2:], mode="bilinear")


class Adapter(nn.Module):
    """A linear map from each encoder token to an `upscale` × `upscale` block of decoder features."""

    def __init__(self, inputs: int, width: int, upscale: int) -> None:
        super().__init__()
        self.upscale = upscale
        self.norm = nn.LayerNorm(inputs)
        self.linear = nn.Linear(inputs, width * upscale**2)

    def forward(self, level: Tensor) -> Tensor:
        batch, _, rows, columns = level.shape
        blocks = self.linear(self.norm(level.permute(0, 2, 3, 1)))
        blocks = blocks.reshape(batch, rows, columns, self.upscale, -1).transpose(2, 3)
        return blocks.reshape(batch, rows * self.upscale, columns * self.upscale, -1).permute(0, 3, 1, 2)


class Mixer(nn.Module):
    """A 3×3 convolution, so that neighbours agree, then a linear layer, as a residual."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # Dense rather than depthwise: at these widths a CPU trains it faster.
        self.spatial = nn.Conv2d(width, width, 3, padding=1, bias=False)
        self.norm = nn.BatchNorm2d(width)
        self.linear = nn.Conv2d(width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.linear(F.relu(self.norm(self.spatial(features))))


class Decoder(nn.Module):
    def __init__(self, inputs: tuple[int, ...], upscales: tuple[int, ...], widths: tuple[int, ...]) -> None:
        """Each argument has an entry per level, finest first."""
        super().__init__()
        self.adapters = nn.ModuleList(map(Adapter, inputs, widths, upscales))
        self.narrowers = nn.ModuleList(nn.Conv2d(widths[level + 1], widths[level], 1) for level in range(3))
        self.mixers = nn.ModuleList(map(Mixer, widths))
        self.final = Mixer(widths[0])
        self.heads = nn.ModuleList(nn.Conv2d(width, 1, 1) for width in (widths[0], *widths))
        for name, parameter in self.heads.named_parameters():
            if name.endswith("bias"):
                nn.init.constant_(parameter, _PRIOR_LOGIT)

    def forward(self, levels: list[Tensor], details: list[Tensor] | None = None) -> list[Tensor]:
        """Logits (batch, 1, rows, columns): the prediction, then one for each level, finest first.

        `details` are added to the levels, and must have their decoded shapes.
        """
        decoded: list[Tensor] = []
        for index in reversed(range(4)):
            features = self.adapters[index](levels[index])
            if details:
                features = features + details[index]
            if decoded:
                features = features + _resize(self.narrowers[index](decoded[0]), features)
            decoded.insert(0, self.mixers[index](features))
        decoded.insert(0, self.final(decoded[0]))
        return [head(features) for head, features in zip(self.heads, decoded, strict=True)]
