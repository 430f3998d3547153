"""From a user's choices to a run: its network, its recipe and its folder."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch

from vcod.errors import VcodError
from vcod.models.architecture import PRESETS, Architecture
from vcod.models.checkpoint import WEIGHTS_FILE, Checkpoint, open_checkpoint
from vcod.models.oscnet import OSCNet
from vcod.training.config import CONFIG_FILE, Config, checked, read_config, write_config
from vcod.training.recipe import Recipe, default_recipe
from vcod.training.state import STATE_FILE

WORK_FOLDER = ".examples"
# These change how an update is computed, and not what it is.
_FREE_TO_CHANGE = ("accumulation", "precision", "save_seconds")


@dataclass(frozen=True)
class Run:
    architecture: Architecture
    recipe: Recipe
    start: Checkpoint | None

    def network(self) -> OSCNet:
        torch.manual_seed(self.recipe.seed)
        if self.start:
            return replace(self.start, architecture=self.architecture).load()
        network = OSCNet(self.architecture)
        if self.recipe.borrow:
            own, theirs = network.trained_state(), open_checkpoint(self.recipe.borrow).load().trained_state()
            fitting = {
                name: one for name, one in theirs.items() if name in own and one.shape == own[name].shape
            }
            network.load_state_dict(fitting, strict=False)
        return network

    def as_config(self, data: dict[str, Any]) -> Config:
        return Config(
            weights=str(self.start.path.resolve()) if self.start else None,
            architecture=self.architecture.model_dump(mode="json"),
            recipe=self.recipe.model_dump(mode="json"),
            data=data,
        )


def plan_run(
    config: Config,
    preset: str | None,
    weights: str | Path | None,
    backbone: str | Path | None,
    settings: Mapping[str, Any],
) -> Run:
    """The arguments override `config`, which overrides the defaults."""
    preset, weights = preset or config.preset, weights or config.weights
    if preset is not None and preset not in PRESETS:
        raise VcodError(f"unknown preset {preset!r}: use {', '.join(PRESETS)}")
    start = open_checkpoint(weights) if weights else None
    shape = start.architecture if start else PRESETS[preset or "small"]
    if preset and (PRESETS[preset].encoder, PRESETS[preset].adapter_rank) != (
        shape.encoder,
        shape.adapter_rank,
    ):
        raise VcodError(f"the weights {weights} are not of the preset {preset}: leave the preset out")
    changes = dict(config.architecture)
    if backbone:  # Whole, so that the weights find the same backbone from anywhere.
        changes["backbone"] = str(Path(backbone).resolve() if Path(backbone).is_dir() else backbone)
    architecture = checked(Architecture, shape.model_dump() | changes)

    values = default_recipe(architecture.encoder, fine_tuning=start is not None).model_dump()
    for layer in (config.recipe, settings):
        values |= ({"steps": 0} if "epochs" in layer else {}) | dict(layer)
    recipe = checked(Recipe, values)
    if architecture.encoder == "pvt_v2" and recipe.side % architecture.stride:
        raise VcodError(f"side={recipe.side} must be a multiple of {architecture.stride}")
    return Run(architecture, recipe, start)


def has_begun(out: Path) -> bool:
    return any((out / name).exists() for name in (WEIGHTS_FILE, STATE_FILE))


def check_folder(out: Path, config: Config, resume: bool) -> None:
    """Never replace trained weights or a user's settings, nor go on with a run under other settings."""
    saved = out / CONFIG_FILE
    earlier = read_config(saved) if saved.exists() else None
    if earlier and not earlier.data:
        raise VcodError(
            f"{saved} would be replaced by the run's own settings: rename it, or choose another folder"
        )
    if not has_begun(out):
        return
    if not resume or earlier is None:
        advice = "add --resume, or choose" if earlier else "choose"
        raise VcodError(f"{out} already holds a training run: {advice} another folder")
    now, then = (_flat(one) for one in (config, earlier))
    if changed := [key for key in now if now[key] != then.get(key) and key not in _FREE_TO_CHANGE]:
        raise VcodError(f"cannot resume with other {' and '.join(changed)} than in {saved}")


def claim_folder(out: Path, config: Config) -> None:
    """Examples that an abandoned start made under other settings are of no use."""
    if not has_begun(out) and not ((out / CONFIG_FILE).exists() and read_config(out / CONFIG_FILE) == config):
        shutil.rmtree(out / WORK_FOLDER, ignore_errors=True)
    write_config(config, out / CONFIG_FILE)


def _flat(config: Config) -> dict[str, Any]:
    return {"weights": config.weights} | config.architecture | config.recipe | config.data
