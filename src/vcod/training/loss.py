"""Weighted BCE plus weighted IoU on all five outputs (section 4.1 of the MSVCOD paper, after F3Net)."""

from torch import Tensor
from torch.nn import functional as F

from vcod.models.oscnet.decoder import Outputs

_BOX = 31
_PIXELS = (1, 2, 3)


def boundary_weights(target: Tensor) -> Tensor:
    """From 1 to 6, larger where a pixel of (batch, 1, rows, columns) differs from its surroundings."""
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


def mask_loss(maps: list[Tensor], target: Tensor) -> Tensor:
    """The paper's loss, with one value per image."""
    weights = boundary_weights(target)
    loss = target.new_zeros(len(target))
    for output in maps:
        logits = F.interpolate(output.float(), size=target.shape[2:], mode="bilinear")
        loss = loss + weighted_bce(logits, target, weights) + weighted_iou(logits, target, weights)
    return loss


def oscnet_loss(outputs: Outputs, target: Tensor) -> Tensor:
    """The paper has no empty frames. Here presence answers for them, so that the masks can stay bold."""
    present = (target.amax(_PIXELS) > 0).float()
    masks = mask_loss(outputs.maps, target) * present
    stray = sum(F.softplus(logits.float()).mean(_PIXELS) for logits in outputs.maps) * (1 - present)
    presence = F.binary_cross_entropy_with_logits(outputs.presence.float(), present)
    return (masks + stray).mean() + presence
