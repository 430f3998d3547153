"""Brings the tensors of earlier weights formats up to date, without changing what they compute."""

from torch import Tensor

_NORM_EPSILON = 1e-5
_ADDED_IN_2 = ("stem.middle", "decoder.sharpener.")


def from_format_1(tensors: dict[str, Tensor], fresh: dict[str, Tensor]) -> dict[str, Tensor]:
    """Fold the stem's batch norms into its convolutions. New layers come from `fresh`, and add zero."""
    tensors = tensors | {name: tensor for name, tensor in fresh.items() if name.startswith(_ADDED_IN_2)}
    for layer in [name.removesuffix("1.running_var") for name in tensors if name.endswith(".running_var")]:
        gain, bias, mean, variance, _ = (
            tensors.pop(f"{layer}1.{name}")
            for name in ("weight", "bias", "running_mean", "running_var", "num_batches_tracked")
        )
        scale = gain / (variance + _NORM_EPSILON).sqrt()
        tensors[f"{layer}0.weight"] = tensors[f"{layer}0.weight"] * scale[:, None, None, None]
        tensors[f"{layer}0.bias"] = bias - mean * scale
    return tensors
