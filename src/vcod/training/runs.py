"""From a user's choices to a run: its network and its recipe."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import torch
from pydantic import BaseModel, Field

from vcod.errors import VcodError
from vcod.models.architecture import PRESETS, Architecture
from vcod.models.checkpoint import Checkpoint, open_checkpoint
from vcod.models.dinov2 import Dinov2Encoder
from vcod.models.oscnet import OSCNet
from vcod.training.config import Config, checked
from vcod.training.pictures import Pool
from vcod.training.recipe import Recipe, default_recipe


class _Bounds(BaseModel):
    """Of an architecture's numbers, within which a network can be built and run."""

    side: int = Field(ge=64, le=2048)
    still_side: int = Field(ge=64, le=2048)
    decoder_width: Literal[8, 16, 32, 64, 96, 128, 192, 256, 384, 512]
    adapter_rank: int = Field(le=1024)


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
        if isinstance(network.encoder, Dinov2Encoder):
            taps, blocks = list(self.architecture.taps), len(network.encoder.blocks)
            if taps[-1] >= blocks:
                raise VcodError(
                    f"taps={taps} must all come before the last of the backbone's {blocks} blocks"
                )
        if self.recipe.borrow:
            own, theirs = network.trained_state(), open_checkpoint(self.recipe.borrow).load().trained_state()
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
    changes = config.architecture | ({"backbone": str(backbone)} if backbone else {})
    architecture = _checked_architecture(shape.model_dump() | changes)
    if (folder := Path(architecture.backbone)).is_dir():  # Whole, so that the weights find it from anywhere.
        architecture = architecture.model_copy(update={"backbone": str(folder.resolve())})

    values = default_recipe(architecture.encoder, fine_tuning=start is not None).model_dump()
    for layer in (config.recipe, settings):
        values |= ({"steps": 0} if "epochs" in layer else {}) | dict(layer)
    recipe = checked(Recipe, values)
    if architecture.encoder == "pvt_v2" and recipe.side % architecture.stride:
        raise VcodError(f"side={recipe.side} must be a multiple of {architecture.stride}")
    return Run(architecture, recipe, start)


def _checked_architecture(values: dict[str, Any]) -> Architecture:
    architecture = checked(Architecture, values)
    checked(_Bounds, architecture.model_dump())
    is_dinov2, taps = architecture.encoder == "dinov2", list(architecture.taps)
    for name in ("stride",) if is_dinov2 else ("stride", "taps", "detail_stem"):
        value, fixed = (
            getattr(one, name) for one in (architecture, PRESETS["small" if is_dinov2 else "paper"])
        )
        if value != fixed:
            raise VcodError(f"{name}={value!r}: {architecture.encoder} needs {fixed!r}")
    if is_dinov2 and (len(taps) != 3 or taps != sorted(set(taps))):
        raise VcodError(f"taps={taps}: name three blocks, in rising order")
    return architecture
