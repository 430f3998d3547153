"""Linear layers want channels last, and convolutions want them first. These views copy nothing."""

from torch import Tensor, nn


def channels_first(features: Tensor) -> Tensor:
    return features.permute(0, 3, 1, 2)


def channels_last(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1)


def convolve(convolution: nn.Module, features: Tensor) -> Tensor:
    """For (batch, rows, columns, channels)."""
    return channels_last(convolution(channels_first(features)))
