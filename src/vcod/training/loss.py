"""Weighted BCE plus weighted IoU on all five outputs (section 4.1 of the MSVCOD paper, after F3Net)."""

from torch import Tensor
from torch.nn import functional as F

_BOX = 31
_PIXELS = (1, 2, 3)


def boundary_weights(target: Tensor) -> Tensor:
    """From 1 to 6, larger where a pixel differs from its surroundings. `target` is (batch, 1, rows, columns)."""
    # Two thin pools are one square pool, at a fifteenth of the cost.
    mean = F.avg_pool2d(target, (_BOX, 1), stride=1, padding=(_BOX // 2, 0))
    mean = F.avg_pool2d(mean, (1, _BOX), stride=1, padding=(0, _BOX // 2))
    return 1 + 5 * (mean - target).abs()


def weighted_bce(logits: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    """One value per image."""
    errors = F.binary_cross_entropy_with_logits(logits, target, reduction="none")
    return (weights * errors).sum(_PIXELS) / weights.sum(_PIXELS)


def weighted_iou(logits: Tensor, target: Tensor, weights: Tensor) -> Tensor:
    """One value per image."""
    probability = logits.sigmoid()
    intersection = (weights * probability * target).sum(_PIXELS)
    total = (weights * (probability + target)).sum(_PIXELS)
    return 1 - (intersection + 1) / (total - intersection + 1)


def oscnet_loss(outputs: list[Tensor], target: Tensor) -> Tensor:
    weights = boundary_weights(target)
    loss = target.new_zeros(())
    for output in outputs:
        logits = F.interpolate(output.float(), size=target.shape[2:], mode="bilinear")
        loss = loss + (weighted_bce(logits, target, weights) + weighted_iou(logits, target, weights)).mean()
    return loss
