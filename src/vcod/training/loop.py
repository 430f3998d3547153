"""The training loop."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch.optim import Optimizer

from vcod.errors import VcodError
from vcod.models.checkpoint import WEIGHTS_FILE, save_checkpoint
from vcod.models.decoder import Outputs
from vcod.models.oscnet import OSCNet
from vcod.overlap import reading_ahead
from vcod.progress import Progress
from vcod.training.batches import Batch, group_into_batches, load_batch
from vcod.training.loss import oscnet_loss
from vcod.training.recipe import Recipe
from vcod.training.state import restore_state, save_state
from vcod.training.store import Stored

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


def predict(network: OSCNet, batch: Batch, decoder_only: bool = False) -> Outputs:
    device = network.mean.device
    with torch.autocast(device.type, torch.bfloat16, enabled=_fastest_dtype(device) == torch.bfloat16):
        return batch.predict(network, decoder_only=decoder_only)


def load_batches(
    network: OSCNet, groups: list[list[Stored]], still_share: float, rng: np.random.Generator
) -> Iterator[Batch]:
    dtype = _fastest_dtype(network.mean.device)
    with reading_ahead(
        load_batch(group, network, (rng.random(len(group)) < still_share).tolist(), dtype) for group in groups
    ) as batches:
        yield from batches


def _optimizers(network: OSCNet, recipe: Recipe) -> list[Optimizer]:
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    matrices = [one for one in trained if recipe.muon and one.ndim == 2 and min(one.shape) > 1]
    others = [one for one in trained if not any(one is matrix for matrix in matrices)]
    groups = [
        {"params": [one for one in others if one.ndim > 1], "weight_decay": recipe.weight_decay},
        {"params": [one for one in others if one.ndim <= 1], "weight_decay": 0},
    ]
    adam = torch.optim.AdamW(groups, fused=True)
    if not matrices:
        return [adam]
    return [
        adam,
        torch.optim.Muon(matrices, weight_decay=recipe.weight_decay, adjust_lr_fn="match_rms_adamw"),
    ]


@torch.no_grad()
def validate(network: OSCNet, examples: list[Stored], decoder_only: bool) -> float:
    """Mean IoU at 0.5, where an empty answer to an empty frame scores 1."""
    network.eval()
    rng = np.random.default_rng(0)
    scores = []
    for batch in load_batches(network, group_into_batches(examples, 8, rng), 0, rng):
        outputs = predict(network, batch, decoder_only)
        found = (outputs.maps[0] > 0) & (outputs.presence > 0)[:, None, None, None]
        truth = batch.target > 0.5
        both, either = (found & truth).sum((1, 2, 3)), (found | truth).sum((1, 2, 3))
        scores += torch.where(either > 0, both / either, 1).tolist()
    return float(np.mean(scores))


def _learning_rate_share(epochs_done: float, decoder_epochs: int, epochs: int) -> float:
    """Up quickly and down to zero in each of the two phases."""
    start, end = (0, decoder_epochs) if epochs_done < decoder_epochs else (decoder_epochs, epochs)
    done = (epochs_done - start) / (end - start)
    return min(done / _WARM_UP_SHARE, (1 - done) / (1 - _WARM_UP_SHARE))


def fit(
    network: OSCNet,
    training: list[Stored],
    validation: list[Stored],
    recipe: Recipe,
    out: Path,
    progress: Progress,
) -> list[dict[str, float]]:
    """Train, going on from any state in `out`, and keep the best epoch. Returns a row per epoch."""
    optimizers = _optimizers(network, recipe)
    history = restore_state(out / STATE_FILE, network, optimizers) if (out / STATE_FILE).exists() else []
    decoder_epochs = round(recipe.epochs * recipe.decoder_share)

    for epoch in range(len(history), recipe.epochs):
        rng = np.random.default_rng([recipe.seed, epoch])
        groups = group_into_batches(training, recipe.batch_size, rng)
        decoder_only = epoch < decoder_epochs
        network.train()
        losses = []
        for step, batch in enumerate(load_batches(network, groups, recipe.still_share, rng)):
            share = _learning_rate_share(epoch + (step + 0.5) / len(groups), decoder_epochs, recipe.epochs)
            for settings in (group for optimizer in optimizers for group in optimizer.param_groups):
                settings["lr"] = share * (
                    recipe.decoder_learning_rate if decoder_only else recipe.learning_rate
                )
            loss = oscnet_loss(predict(network, batch, decoder_only), batch.target)
            losses.append(loss.item())
            if not math.isfinite(losses[-1]):
                raise VcodError(f"the loss became {losses[-1]} in epoch {epoch + 1}: lower the learning rate")
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 2)
            for optimizer in optimizers:
                optimizer.step()
            progress(f"Epoch {epoch + 1} of {recipe.epochs}", step + 1, len(groups))

        iou = validate(network, validation, decoder_only)
        if all(iou > row["validation_iou"] for row in history):
            save_checkpoint(network, out / WEIGHTS_FILE)
        history.append({"epoch": epoch + 1, "loss": float(np.mean(losses)), "validation_iou": iou})
        save_state(out / STATE_FILE, network, optimizers, history)
        logger.info("Epoch %(epoch)d: loss %(loss).3f, validation IoU %(validation_iou).3f", history[-1])
    return history
