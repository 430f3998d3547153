"""8-bit integers for the frozen blocks of DINOv2, whose linear layers are half of a frame's cost on a CPU.

No training changes those blocks, so their inputs' ranges are measured once for each backbone, by
`scripts/measure_ranges.py`, and hold for all weights that are built on it.
"""

from collections.abc import Iterable, Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from vcod.arrays import Pixels
from vcod.models.oscnet import OSCNet


class IntegerLinear(nn.Module):
    """A linear layer with rounded inputs and weights, in the pattern that OpenVINO runs as integers.

    Args:
        ranges: (3, inputs): the lowest, mean and highest value of each input channel.
    """

    def __init__(self, linear: nn.Linear, ranges: Tensor) -> None:
        super().__init__()
        low, mean, high = ranges.float()
        centres, spans = (low + high) / 2, (high - low).clamp(min=1e-6)
        # A few channels are far wider than the rest. The root shares that burden between the inputs and the
        # weights, as in SmoothQuant (Xiao et al. 2023).
        steps = (spans * spans.max()).sqrt() / 255
        weight = linear.weight * steps
        weight_steps = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / 127
        rounded = (weight / weight_steps).round()
        self.gain, self.offset = nn.Buffer(1 / steps), nn.Buffer(-centres / steps)
        self.weight, self.weight_steps = nn.Buffer(rounded.to(torch.int8)), nn.Buffer(weight_steps)
        # The bias takes up the rounding of the weights, so that the mean input gives the exact output.
        self.bias = nn.Buffer(linear(mean) - (rounded * weight_steps) @ ((mean - centres) / steps))

    def forward(self, tokens: Tensor) -> Tensor:
        rounded = torch.fake_quantize_per_tensor_affine(tokens * self.gain + self.offset, 1.0, 0, -128, 127)
        return F.linear(rounded, self.weight.float() * self.weight_steps, self.bias)


@torch.no_grad()
def use_integers(network: OSCNet, ranges: Mapping[str, Tensor]) -> None:
    for name, layer in _frozen_layers(network).items():
        network.encoder.set_submodule(name, IntegerLinear(layer, ranges[name]))


@torch.no_grad()
def measure_ranges(network: OSCNet, frames: Iterable[Pixels]) -> dict[str, Tensor]:
    """The `ranges` of each frozen layer, over frames at the network's input size."""
    layers = _frozen_layers(network)
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers.values()}

    def note(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        [tokens] = inputs[0]
        seen[layer].append(torch.stack([tokens.amin(0), tokens.mean(0), tokens.amax(0)]))

    hooks = [layer.register_forward_pre_hook(note) for layer in seen]
    for frame in frames:
        network.embed(torch.from_numpy(frame)[None])
    for hook in hooks:
        hook.remove()
    by_frame = {name: torch.stack(seen[layer], dim=1) for name, layer in layers.items()}
    return {
        name: torch.stack([lows.amin(0), means.mean(0), highs.amax(0)])
        for name, (lows, means, highs) in by_frame.items()
    }


def _frozen_layers(network: OSCNet) -> dict[str, nn.Linear]:
    return {
        name: layer
        for name, layer in network.encoder.named_modules()
        if isinstance(layer, nn.Linear) and not any(one.requires_grad for one in layer.parameters())
    }
