"""`vcod train`: from data sets to a weights file."""

import json
import logging
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from pydantic import ValidationError

from vcod.datasets import open_dataset
from vcod.errors import VcodError
from vcod.files import replacing
from vcod.models.architecture import PRESETS, Architecture
from vcod.models.checkpoint import WEIGHTS_FILE, open_checkpoint, save_checkpoint
from vcod.models.devices import choose_device
from vcod.models.oscnet import OSCNet
from vcod.progress import Progress, silent
from vcod.training.calibration import calibrate_presence
from vcod.training.loop import STATE_FILE, fit
from vcod.training.pictures import split_pools
from vcod.training.preparation import prepare_examples
from vcod.training.recipe import RECIPES, Recipe

logger = logging.getLogger(__name__)

RUN_FORMAT_VERSION = 1
_SETTINGS_FILE = "run.json"
_WORK_FOLDER = ".examples"


@dataclass(frozen=True)
class TrainingResult:
    weights: Path
    validation_iou: float
    """Of the best epoch, on augmented pictures that training never saw."""
    history: list[dict[str, float]]
    """A row per epoch: `epoch`, `loss` and `validation_iou`."""


def train(
    datasets: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    preset: str | None = None,
    weights: str | Path | None = None,
    backbone: str | Path | None = None,
    resume: bool = False,
    device: str = "auto",
    feature_cache: str | Path | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> TrainingResult:
    """Train OSCNet, and write the epoch that validates best to `out/weights.safetensors`.

    Args:
        preset: `small`, the default, or `paper`. With `weights` it is theirs.
        weights: Trained weights to start from, instead of the bare backbone.
        backbone: A folder or hub name to use instead of the preset's.
        resume: Go on from the last finished epoch in `out`.
        feature_cache: A folder that keeps the frozen encoder's features for later runs.
        settings: Any field of `vcod.training.recipe.Recipe`, such as `epochs`.
    """
    out = Path(out)
    paths = [Path(datasets)] if isinstance(datasets, str | Path) else [Path(path) for path in datasets]
    checkpoint = open_checkpoint(weights) if weights else None
    preset = _choose_preset(preset, checkpoint.architecture if checkpoint else None)
    architecture = checkpoint.architecture if checkpoint else PRESETS[preset]
    recipe = _recipe(preset, settings)
    device = choose_device(device)
    pools = split_pools(map(open_dataset, paths), recipe.validation_share, recipe.seed)

    torch.manual_seed(recipe.seed)
    network = checkpoint.load(backbone) if checkpoint else OSCNet(architecture, backbone)
    if backbone:  # So that the weights find the same backbone again.
        name = Path(backbone).resolve() if Path(backbone).is_dir() else backbone
        network.architecture = architecture.model_copy(update={"backbone": str(name)})
    description = {
        "version": RUN_FORMAT_VERSION,
        "datasets": [str(path.resolve()) for path in paths],
        "pictures": [len(pool.entries) for pool in pools],
        "weights": weights and str(weights),
        "architecture": network.architecture.model_dump(mode="json"),
        "recipe": recipe.model_dump(mode="json"),
    }
    _claim_folder(out, description, resume)

    work = out / _WORK_FOLDER
    training, validation = prepare_examples(
        network.to(device), *pools, recipe, work, Path(feature_cache or work), progress
    )
    history = fit(network, training, validation, recipe, out, progress)
    best = open_checkpoint(out).load().to(device)
    calibrate_presence(best, validation)
    save_checkpoint(best, out / WEIGHTS_FILE)
    shutil.rmtree(work)
    return TrainingResult(out / WEIGHTS_FILE, max(row["validation_iou"] for row in history), history)


def _choose_preset(name: str | None, of_weights: Architecture | None) -> str:
    if name is not None and name not in PRESETS:
        raise VcodError(f"unknown preset {name!r}: use {' or '.join(PRESETS)}")
    if of_weights is None:
        return name or "small"
    theirs = next(key for key, preset in PRESETS.items() if preset.encoder == of_weights.encoder)
    if name not in (None, theirs):
        raise VcodError(f"these weights are of the preset {theirs}, not {name}")
    return theirs


def _recipe(preset: str, settings: dict[str, Any]) -> Recipe:
    try:
        return Recipe.model_validate(RECIPES[preset].model_dump() | settings)
    except ValidationError as error:
        problem = error.errors()[0]
        raise VcodError(f"{problem['loc'][0]}={problem['input']!r}: {problem['msg']}") from error


def _claim_folder(out: Path, description: dict[str, Any], resume: bool) -> None:
    """Never replace trained weights, nor go on with a run under other settings."""
    if not any((out / name).exists() for name in (WEIGHTS_FILE, STATE_FILE)):
        with replacing(out / _SETTINGS_FILE) as path:
            path.write_text(json.dumps(description, indent=2))
        return
    if not resume:
        raise VcodError(f"{out} already holds a training run: add --resume, or choose another folder")
    earlier = json.loads((out / _SETTINGS_FILE).read_text())
    if changed := [key for key in description if description[key] != earlier.get(key)]:
        raise VcodError(
            f"cannot resume with other {' and '.join(changed)} than those in {out / _SETTINGS_FILE}"
        )
