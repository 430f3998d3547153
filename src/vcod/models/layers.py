"""Helpers for layers. Linear ones want channels last, and convolutions want them first."""

from torch import Tensor, nn


def channels_first(features: Tensor) -> Tensor:
    return features.permute(0, 3, 1, 2)


def channels_last(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1)


def convolve(convolution: nn.Module, features: Tensor) -> Tensor:
    """For (batch, rows, columns, channels)."""
    return channels_last(convolution(channels_first(features)))


def unfold(features: Tensor, upscale: int) -> Tensor:
    """Make `upscale` × `upscale` cells of each in (batch, rows, columns, channels), with channels first."""
    batch, rows, columns, _ = features.shape
    blocks = features.reshape(batch, rows, columns, upscale, -1).transpose(2, 3)
    return channels_first(blocks.reshape(batch, rows * upscale, columns * upscale, -1))


def zeroed(layer: nn.Module) -> nn.Module:
    """A layer that adds nothing until it is trained."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer
