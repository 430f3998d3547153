"""The training loop, for every preset and any number of processes."""

import logging
import math
import time
from contextlib import ExitStack, nullcontext
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from vcod.errors import VcodError
from vcod.models.checkpoint import WEIGHTS_FILE, save_checkpoint
from vcod.models.oscnet import OSCNet
from vcod.overlap import reading_ahead
from vcod.progress import Progress
from vcod.training.batches import Batch
from vcod.training.feeds import Feed
from vcod.training.loss import oscnet_loss
from vcod.training.machines import Machines
from vcod.training.optimization import Schedule, make_optimizers
from vcod.training.recipe import Recipe
from vcod.training.state import STATE_FILE, State
from vcod.training.validation import Checks, Validator

logger = logging.getLogger(__name__)

BOARD_FOLDER = "tensorboard"
_LARGEST_GRADIENT_NORM = 2


class _Objective(nn.Module):
    """Processes share gradients only for what runs inside one module's `forward`."""

    def __init__(self, network: OSCNet) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Batch, decoder_only: bool) -> Tensor:
        return oscnet_loss(batch.predict(self.network, decoder_only), batch.target)


def fit(
    network: OSCNet,
    feed: Feed,
    validation: Checks,
    recipe: Recipe,
    out: Path,
    machines: Machines,
    progress: Progress,
    *,
    is_trained: bool = False,
) -> list[dict[str, float]]:
    """Train, going on from any state in `out`, and save the weights that validate best.

    A network that `is_trained` already is validated first, so that the run can never make it worse.
    Returns a row for each validation, in the main process.
    """
    schedule, state = Schedule(recipe, feed.steps_per_epoch), State(network, make_optimizers(network, recipe))
    if (out / STATE_FILE).exists():
        state.restore(out / STATE_FILE)
    objective = machines.accelerator.prepare(_Objective(network))
    validator = Validator(
        network, validation, len(machines.share(range(recipe.batch_size))) // recipe.accumulation, machines
    )
    saved_at = time.monotonic()

    with ExitStack() as stack:
        board = None
        if machines.is_main:
            board = stack.enter_context(SummaryWriter(out / BOARD_FOLDER, purge_step=state.step + 1))
            if is_trained and not state.history:
                _validate(state, validator, schedule.is_decoder_only(0), board, out)
        batches = stack.enter_context(reading_ahead(map(feed.pieces, range(state.step, schedule.steps))))
        for step, pieces in enumerate(batches, start=state.step):
            decoder_only, rate = schedule.is_decoder_only(step), schedule.learning_rate(step)
            _update(state, objective, pieces, rate, decoder_only, machines)
            if board is None:
                continue
            board.add_scalar("training/loss", state.losses[-1], state.step)
            board.add_scalar("training/learning_rate", rate, state.step)
            if schedule.validates_after(step):
                _validate(state, validator, decoder_only, board, out)
            if not state.losses or time.monotonic() - saved_at >= recipe.save_seconds:
                board.flush()
                state.save(out / STATE_FILE)
                saved_at = time.monotonic()
            progress("Training", state.step, schedule.steps)

    if machines.is_main:
        network.load_state_dict(state.best, strict=False)
        logger.info("Raised the presence threshold by %.2f", validator.calibrate_presence())
        save_checkpoint(network, out / WEIGHTS_FILE)
    return state.history


def _update(
    state: State,
    objective: nn.Module,
    pieces: list[Batch],
    rate: float,
    decoder_only: bool,
    machines: Machines,
) -> None:
    accelerator = machines.accelerator
    objective.train().zero_grad()
    total = torch.zeros((), device=machines.device)
    for piece in pieces:
        with nullcontext() if piece is pieces[-1] else accelerator.no_sync(objective):
            loss = objective(piece, decoder_only) / len(pieces)
            accelerator.backward(loss)
        total += loss.detach()
    state.losses.append(accelerator.reduce(total, "mean").item())
    state.step += 1
    if not math.isfinite(state.losses[-1]):
        raise VcodError(f"the loss became {state.losses[-1]} in step {state.step}: lower the learning rate")
    accelerator.clip_grad_norm_(objective.parameters(), _LARGEST_GRADIENT_NORM)
    for optimizer in state.optimizers:
        for group in optimizer.param_groups:
            group["lr"] = rate
        optimizer.step()


def _validate(
    state: State, validator: Validator, decoder_only: bool, board: SummaryWriter, out: Path
) -> None:
    iou, pictures = validator.score(decoder_only)
    if all(iou > row["validation_iou"] for row in state.history):
        state.best = {name: tensor.clone() for name, tensor in state.network.trained_state().items()}
        save_checkpoint(state.network, out / WEIGHTS_FILE)
    loss = {"loss": float(np.mean(state.losses))} if state.losses else {}
    state.history.append({"step": state.step, "validation_iou": iou} | loss)
    state.losses.clear()
    board.add_scalar("validation/iou", iou, state.step)
    for number, picture in enumerate(pictures):
        board.add_image(f"frame, truth, answer/{number}", picture, state.step)
    logger.info(
        "Step %d: %svalidation IoU %.3f", state.step, f"loss {loss['loss']:.3f}, " if loss else "", iou
    )
