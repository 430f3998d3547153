"""The training loop, for every preset and any number of processes."""

import math
import time
from contextlib import ExitStack, nullcontext
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from vcod.errors import VcodError
from vcod.models.checkpoint import WEIGHTS_FILE
from vcod.models.oscnet.network import OSCNet
from vcod.progress import Progress
from vcod.training.data.batches import Batch
from vcod.training.data.loaders import Loader
from vcod.training.distributed import DistributedContext
from vcod.training.loss import oscnet_loss
from vcod.training.optimization import Schedule, make_optimizers
from vcod.training.recipe import Recipe
from vcod.training.selection import Fitted, copy_weights, settle, validate
from vcod.training.state import STATE_FILE, State
from vcod.training.validation import Checks, Validator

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
    loader: Loader,
    validation: Checks,
    recipe: Recipe,
    out: Path,
    context: DistributedContext,
    progress: Progress,
    *,
    is_trained: bool = False,
) -> Fitted | None:
    """Train, going on from any state in `out`, and save the weights that validate best.

    A network that `is_trained` already is saved as it came, unless the result validates better than that.
    Only the main process returns anything.
    """
    start = copy_weights(network) if is_trained else None
    schedule, state = (
        Schedule(recipe, loader.steps_per_epoch),
        State(network, make_optimizers(network, recipe)),
    )
    if (out / STATE_FILE).exists():
        state.restore(out / STATE_FILE)
    objective = context.accelerator.prepare(_Objective(network))
    validator = Validator(
        network, validation, len(context.share(range(recipe.batch_size))) // recipe.accumulation, context
    )
    saved_at = time.monotonic()

    with ExitStack() as stack:
        board = None
        if context.is_main:
            board = stack.enter_context(SummaryWriter(out / BOARD_FOLDER, purge_step=state.step + 1))
            if is_trained and not state.history:
                validate(state, validator, schedule.is_decoder_only(0), board, out)
        batches = stack.enter_context(
            context.prefetching(map(loader.pieces, range(state.step, schedule.steps)))
        )
        for step, pieces in enumerate(batches, start=state.step):
            decoder_only, rate = schedule.is_decoder_only(step), schedule.learning_rate(step)
            _update(state, objective, pieces, rate, decoder_only, context)
            if board is None:
                continue
            board.add_scalar("training/loss", state.losses[-1], state.step)
            board.add_scalar("training/learning_rate", rate, state.step)
            if schedule.validates_after(step):
                validate(state, validator, decoder_only, board, out)
            if not state.losses or time.monotonic() - saved_at >= recipe.save_seconds:
                board.flush()
                state.save(out / STATE_FILE)
                saved_at = time.monotonic()
            progress("Training", state.step, schedule.steps)

    if not context.is_main:
        return None
    progress("Setting the presence threshold", 0, None)
    fitted = settle(state, validator, start)
    network.save(out / WEIGHTS_FILE)
    return fitted


def _update(
    state: State,
    objective: nn.Module,
    pieces: list[Batch],
    rate: float,
    decoder_only: bool,
    context: DistributedContext,
) -> None:
    accelerator = context.accelerator
    objective.train().zero_grad()
    total = torch.zeros((), device=context.device)
    for piece in pieces:
        with nullcontext() if piece is pieces[-1] else accelerator.no_sync(objective):
            with context.autocast():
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
