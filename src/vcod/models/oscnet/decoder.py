"""The UNet-like decoder with linear adapters and five outputs (section 4.1 of the MSVCOD paper).

Beyond the paper, its two coarsest levels attend across the frame, and it says whether anything is there.
Between layers, features are (batch, rows, columns, width).
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.models.attention import asymmetric_attention
from vcod.models.layers import channels_first, channels_last, convolve, unfold, zeroed

# Objects cover a few percent of a frame. Starting there spares the first steps from learning it.
_PRIOR_LOGIT = -2.0
_HEAD_WIDTH = 64
FINE_WIDTH, MIDDLE_WIDTH = 16, 32


class Outputs(NamedTuple):
    maps: list[Tensor]
    """Logits (batch, 1, rows, columns): the prediction, then one for each level, finest first."""
    presence: Tensor
    """Logits (batch,) of there being an object."""


class Details(NamedTuple):
    """What a stem adds, each (batch, channels, rows, columns)."""

    fine: Tensor
    middle: Tensor
    coarse: Tensor


def _resize(maps: Tensor, like: Tensor) -> Tensor:
    return F.interpolate(maps, size=like.shape[2:], mode="bilinear")


class Mixer(nn.Module):
    """A depthwise convolution, so that neighbours agree, then an MLP."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.spatial = nn.Conv2d(width, width, 3, padding=1, groups=width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.mlp(convolve(self.spatial, features))


class Context(nn.Module):
    """Attention to a pooled copy of the frame, which lets a clear head vouch for a faint body."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = max(1, width // _HEAD_WIDTH)
        self.norm = nn.LayerNorm(width)
        self.query, self.key_value = nn.Linear(width, width), nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)
        nn.init.zeros_(self.output.weight)

    def forward(self, features: Tensor) -> Tensor:
        normed = self.norm(features)
        pooled = channels_last(F.avg_pool2d(channels_first(normed), 2)).flatten(1, 2)
        attended = asymmetric_attention(
            self.query(normed).flatten(1, 2), self.key_value(pooled), None, self.heads
        )
        return features + self.output(attended).reshape(features.shape)


class Refiner(nn.Module):
    """Unfolds each cell into `upscale` × `upscale` finer ones, and corrects the finest level's map there."""

    def __init__(self, width: int, upscale: int) -> None:
        super().__init__()
        self.upscale = upscale
        self.unfold = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, FINE_WIDTH * upscale**2))
        self.correct = nn.Sequential(
            nn.Conv2d(FINE_WIDTH, FINE_WIDTH, 3, padding=1), nn.ReLU(), nn.Conv2d(FINE_WIDTH, 1, 3, padding=1)
        )

    def forward(self, features: Tensor, logits: Tensor, detail: Tensor | None) -> Tensor:
        fine = unfold(self.unfold(features), self.upscale)
        if detail is not None:
            fine = fine + detail
        return _resize(logits.float(), fine) + self.correct(F.relu(fine))


class Sharpener(nn.Module):
    """Lets what the decoder has found choose among the stem's edges, halfway to the refiner's cells."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.unfold = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 4 * MIDDLE_WIDTH))
        self.mix = nn.Sequential(
            nn.ReLU(),
            nn.Conv2d(MIDDLE_WIDTH, MIDDLE_WIDTH, 3, padding=1),
            nn.ReLU(),
            zeroed(nn.Conv2d(MIDDLE_WIDTH, 4 * FINE_WIDTH, 3, padding=1)),
        )

    def forward(self, features: Tensor, details: Details) -> Tensor:
        middle = self.mix(unfold(self.unfold(features), 2) + details.middle)
        return details.fine + unfold(channels_last(middle), 2)


class Presence(nn.Module):
    """Judges the frame as a whole, by the most object-like cells and by the scene."""

    def __init__(self, width: int, inputs: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.scene = nn.LayerNorm(inputs)
        self.judge = nn.Sequential(nn.Linear(2 * width + inputs + 1, width), nn.GELU(), nn.Linear(width, 1))

    def lower(self, logits: float) -> None:
        self.get_parameter("judge.2.bias").data -= logits

    def forward(self, features: Tensor, logits: Tensor, level: Tensor) -> Tensor:
        cells, scores = self.norm(features).flatten(1, 2), logits.flatten(2).float()
        best = (scores.softmax(-1) @ cells.float())[:, 0]
        evidence = [best, cells.mean(1), self.scene(level.mean((2, 3))), scores.amax(-1) / 4]
        return self.judge(torch.cat([part.float() for part in evidence], dim=-1))[:, 0]


class Decoder(nn.Module):
    def __init__(self, inputs: tuple[int, ...], width: int, upscale: int, *, detailed: bool) -> None:
        """`inputs` has each level's channels, finest first. If `detailed`, a stem will add to them."""
        super().__init__()
        self.adapters = nn.ModuleList(nn.Sequential(nn.LayerNorm(n), nn.Linear(n, width)) for n in inputs)
        self.stages = nn.ModuleList(
            nn.Sequential(Mixer(width), Context(width), Mixer(width)) if level >= 2 else Mixer(width)
            for level in range(4)
        )
        self.heads = nn.ModuleList(nn.Linear(width, 1) for _ in inputs)
        self.sharpener = Sharpener(width) if detailed else None
        self.refiner = Refiner(width, upscale)
        self.presence = Presence(width, inputs[-1])

    def forward(self, levels: list[Tensor], details: Details | None = None) -> Outputs:
        carried = details.coarse if details else None
        maps: list[Tensor] = []
        for index in reversed(range(4)):
            features = self.adapters[index](channels_last(levels[index]))
            if carried is not None:
                same_size = carried.shape[2] == features.shape[1]  # Always, for a plain ViT.
                features = features + channels_last(carried if same_size else _resize(carried, levels[index]))
            features = self.stages[index](features)
            carried = channels_first(features)
            maps.insert(0, channels_first(self.heads[index](features)) + _PRIOR_LOGIT)
        detail = self.sharpener(features, details) if self.sharpener else None
        prediction = self.refiner(features, maps[0], detail)
        return Outputs([prediction, *maps], self.presence(features, maps[0], levels[-1]))
