"""Which of a run's weights are saved."""

import logging
from pathlib import Path
from typing import NamedTuple

import numpy as np
from torch import Tensor
from torch.utils.tensorboard import SummaryWriter

from vcod.models.checkpoint import WEIGHTS_FILE
from vcod.models.oscnet.network import OSCNet
from vcod.training.state import State
from vcod.training.validation import Validator

logger = logging.getLogger(__name__)


class Fitted(NamedTuple):
    history: list[dict[str, float]]
    """A row for each validation."""
    saved_step: int
    """After which the saved weights were taken. 0 means that they are the starting ones."""
    validation_iou: float
    """Of the saved weights, with their presence threshold as it was finally set."""


def copy_weights(network: OSCNet) -> dict[str, Tensor]:
    return {name: tensor.clone() for name, tensor in network.trained_state().items()}


def validate(state: State, validator: Validator, decoder_only: bool, board: SummaryWriter, out: Path) -> None:
    """Score the network as it is now, and keep its weights if they are the best so far."""
    iou, pictures = validator.score(decoder_only)
    if all(iou > row["validation_iou"] for row in state.history):
        state.best = copy_weights(state.network)
        state.network.save(out / WEIGHTS_FILE)
    loss = {"loss": float(np.mean(state.losses))} if state.losses else {}
    state.history.append({"step": state.step, "validation_iou": iou} | loss)
    state.losses.clear()
    board.add_scalar("validation/iou", iou, state.step)
    for number, picture in enumerate(pictures):
        board.add_image(f"frame, truth, answer/{number}", picture, state.step)
    logger.info(
        "Step %d: %svalidation IoU %.3f", state.step, f"loss {loss['loss']:.3f}, " if loss else "", iou
    )


def settle(state: State, validator: Validator, start: dict[str, Tensor] | None) -> Fitted:
    """Leave the network with its best weights, calibrated, or with `start` if those are then no better."""
    best = max(state.history, key=lambda row: row["validation_iou"])
    step, iou = int(best["step"]), best["validation_iou"]
    state.network.load_state_dict(state.best, strict=False)
    if step and (shift := validator.calibrate_presence()):
        iou, _ = validator.score(decoder_only=False)
        logger.info(
            "Step %d, with its presence threshold raised by %.2f: validation IoU %.3f", step, shift, iou
        )
    if start and iou <= (starting_iou := state.history[0]["validation_iou"]):
        state.network.load_state_dict(start, strict=False)
        step, iou = 0, starting_iou
    return Fitted(state.history, step, iou)
