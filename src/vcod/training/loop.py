"""The training loop."""

import logging
import math
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional as F

from vcod.errors import VcodError
from vcod.models.checkpoint import WEIGHTS_FILE, save_checkpoint
from vcod.models.oscnet import OSCNet
from vcod.progress import Progress
from vcod.training.loss import oscnet_loss
from vcod.training.recipe import Recipe
from vcod.training.state import restore_state, save_state
from vcod.training.store import Stored, group_into_batches, load_batch

logger = logging.getLogger(__name__)

STATE_FILE = "state.safetensors"
_WARM_UP_SHARE = 0.04


def _fastest_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware has it. Emulated, it is many times slower than float32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def _autocast(device: torch.device, dtype: torch.dtype) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=dtype == torch.bfloat16)


def _optimizer(network: OSCNet, recipe: Recipe) -> torch.optim.AdamW:
    groups = [
        {
            "params": [parameter],
            "peak": recipe.encoder_learning_rate if name.startswith("encoder.") else recipe.learning_rate,
            "weight_decay": recipe.weight_decay if parameter.ndim > 1 else 0,
        }
        for name, parameter in network.named_parameters()
        if parameter.requires_grad
    ]
    return torch.optim.AdamW(groups, fused=True)


@torch.no_grad()
def validate(network: OSCNet, examples: list[Stored]) -> float:
    """Mean IoU at 0.5, where an empty answer to an empty frame scores 1."""
    network.eval()
    dtype = _fastest_dtype(network.mean.device)
    scores = []
    for group in group_into_batches(examples, 8, np.random.default_rng(0)):
        with _autocast(network.mean.device, dtype):
            batch = load_batch(group, network, [False] * len(group), dtype)
            logits = batch.predict(network)[0]
        found = F.interpolate(logits.float(), size=batch.target.shape[2:], mode="bilinear") > 0
        truth = batch.target > 0.5
        both, either = (found & truth).sum((1, 2, 3)), (found | truth).sum((1, 2, 3))
        scores += torch.where(either > 0, both / either, 1).tolist()
    return float(np.mean(scores))


def fit(
    network: OSCNet,
    training: list[Stored],
    validation: list[Stored],
    recipe: Recipe,
    out: Path,
    progress: Progress,
) -> list[dict[str, float]]:
    """Train, going on from any state in `out`, and keep the epoch that validates best. Returns a row per epoch."""
    device = network.mean.device
    dtype = _fastest_dtype(device)
    optimizer = _optimizer(network, recipe)
    history = restore_state(out / STATE_FILE, network, optimizer) if (out / STATE_FILE).exists() else []

    for epoch in range(len(history), recipe.epochs):
        rng = np.random.default_rng([recipe.seed, epoch])
        batches = group_into_batches(training, recipe.batch_size, rng)
        network.train()
        losses = []
        for step, group in enumerate(batches):
            done = (epoch + (step + 0.5) / len(batches)) / recipe.epochs
            for settings in optimizer.param_groups:
                settings["lr"] = settings["peak"] * min(
                    done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE)
                )
            with _autocast(device, dtype):
                batch = load_batch(
                    group, network, (rng.random(len(group)) < recipe.still_share).tolist(), dtype
                )
                outputs = batch.predict(network)
            loss = oscnet_loss(outputs, batch.target)
            losses.append(loss.item())
            if not math.isfinite(losses[-1]):
                raise VcodError(f"the loss became {losses[-1]} in epoch {epoch + 1}: lower the learning rate")
            optimizer.zero_grad()
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            optimizer.step()
            progress(f"Epoch {epoch + 1} of {recipe.epochs}", step + 1, len(batches))

        iou = validate(network, validation)
        if all(iou > row["validation_iou"] for row in history):
            save_checkpoint(network, out / WEIGHTS_FILE)
        history.append({"epoch": epoch + 1, "loss": float(np.mean(losses)), "validation_iou": iou})
        save_state(out / STATE_FILE, network, optimizer, history)
        logger.info("Epoch %(epoch)d: loss %(loss).3f, validation IoU %(validation_iou).3f", history[-1])
    return history
