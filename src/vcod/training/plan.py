"""From a user's choices to a run: its network and its recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, Field

from vcod.errors import VcodError
from vcod.models.architecture import Architecture
from vcod.models.checkpoint import Checkpoint, open_checkpoint
from vcod.models.encoders.registry import PRESETS, get_encoder
from vcod.models.oscnet.network import OSCNet
from vcod.training.config import Config, checked
from vcod.training.data.pictures import Pool
from vcod.training.recipe import Recipe, default_recipe


class _Bounds(BaseModel):
    """Of an architecture's numbers, within which a network can be built and run."""

    side: int = Field(ge=64, le=2048)
    still_side: int = Field(ge=64, le=2048)
    decoder_width: Literal[8, 16, 32, 64, 96, 128, 192, 256, 384, 512]
    adapter_rank: int = Field(le=1024)


@dataclass(frozen=True)
class TrainingPlan:
    architecture: Architecture
    recipe: Recipe
    start: Checkpoint | None

    def network(self) -> OSCNet:
        torch.manual_seed(self.recipe.seed)
        if self.start:
            return OSCNet.from_checkpoint(replace(self.start, architecture=self.architecture))
        network = OSCNet(self.architecture)
        if self.recipe.borrow:
            own, theirs = network.trained_state(), OSCNet.from_pretrained(self.recipe.borrow).trained_state()
            fitting = {
                name: one for name, one in theirs.items() if name in own and one.shape == own[name].shape
            }
            network.load_state_dict(fitting, strict=False)
        return network

    def as_config(self, datasets: Sequence[Path], pools: Sequence[Pool]) -> Config:
        return Config(
            weights=str(self.start.path.resolve()) if self.start else None,
            architecture=self.architecture.model_dump(mode="json"),
            recipe=self.recipe.model_dump(mode="json"),
            data={
                "datasets": [str(path.resolve()) for path in datasets],
                "pictures": [len(pool.entries) for pool in pools],
            },
        )


def plan_training(
    config: Config,
    preset: str | None,
    weights: str | Path | None,
    backbone: str | Path | None,
    settings: Mapping[str, Any],
) -> TrainingPlan:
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
    changes = config.architecture | ({"backbone": str(backbone)} if backbone else {})
    architecture = _checked_architecture(shape.model_dump() | changes)
    if (folder := Path(architecture.backbone)).is_dir():  # Whole, so that the weights find it from anywhere.
        architecture = architecture.model_copy(update={"backbone": str(folder.resolve())})

    values = default_recipe(architecture.encoder, fine_tuning=start is not None).model_dump()
    for layer in (config.recipe, settings):
        values |= ({"steps": 0} if "epochs" in layer else {}) | dict(layer)
    recipe = checked(Recipe, values)
    if not get_encoder(architecture.encoder).frozen and recipe.side % architecture.stride:
        raise VcodError(f"side={recipe.side} must be a multiple of {architecture.stride}")
    return TrainingPlan(architecture, recipe, start)


def _checked_architecture(values: dict[str, Any]) -> Architecture:
    architecture = checked(Architecture, values)
    checked(_Bounds, architecture.model_dump())
    if architecture.stride != (patch_size := get_encoder(architecture.encoder).patch_size):
        raise VcodError(f"stride={architecture.stride}: {architecture.encoder} needs {patch_size}")
    return architecture
