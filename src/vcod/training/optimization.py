"""The optimizers and their schedule."""

from dataclasses import dataclass

import torch
from torch import nn
from torch.optim import Optimizer

from vcod.training.recipe import Recipe


def make_optimizers(network: nn.Module, recipe: Recipe) -> list[Optimizer]:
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


@dataclass(frozen=True)
class Schedule:
    """Steps count from 0."""

    recipe: Recipe
    steps_per_epoch: int

    @property
    def steps(self) -> int:
        return self.recipe.steps or max(1, round(self.recipe.epochs * self.steps_per_epoch))

    def is_decoder_only(self, step: int) -> bool:
        return step < self._decoder_steps

    def learning_rate(self, step: int) -> float:
        recipe = self.recipe
        start, end, peak = (
            (0, self._decoder_steps, recipe.decoder_learning_rate)
            if self.is_decoder_only(step)
            else (self._decoder_steps, self.steps, recipe.learning_rate)
        )
        rising = (step - start + 1) / max(1, recipe.warm_up_share * (end - start))
        return peak * min(1, rising, (end - step) / (end - start) / (1 - recipe.warm_up_share))

    def validates_after(self, step: int) -> bool:
        """Evenly through the run, and at the end of each phase."""
        count, done = self.recipe.validations, step + 1
        return done * count // self.steps > step * count // self.steps or done == self._decoder_steps

    @property
    def _decoder_steps(self) -> int:
        return round(self.steps * self.recipe.decoder_share)
