"""Judging a network on held-out examples, and setting how sure it must be that something is there."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from vcod.models.oscnet.network import OSCNet
from vcod.training.data.batches import Batch, group_into_batches, load_batch
from vcod.training.data.store import Stored
from vcod.training.distributed import DistributedContext

# Hours of footage are mostly empty, and training examples mostly are not.
FALSE_ALARM_SHARE = 0.03
_PICTURES = 8


class Checks(NamedTuple):
    scored: list[Stored]
    empty: list[Stored]
    """For the presence threshold."""


class Validator:
    def __init__(self, network: OSCNet, checks: Checks, batch_size: int, context: DistributedContext) -> None:
        self._network, self._checks = network, checks
        self._batch_size, self._context = batch_size, context

    def score(self, decoder_only: bool) -> tuple[float, list[Tensor]]:
        """Mean IoU at 0.5, where an empty answer to an empty frame scores 1, and a few pictures."""
        scores: list[float] = []
        pictures: list[Tensor] = []
        for batch, logits, presence in self._predict(self._checks.scored, False, decoder_only):
            enlarged = F.interpolate(logits, batch.target.shape[2:], mode="bilinear")
            found, truth = enlarged.minimum(presence.view(-1, 1, 1, 1)) > 0, batch.target > 0.5
            both, either = (found & truth).sum((1, 2, 3)), (found | truth).sum((1, 2, 3))
            scores += torch.where(either > 0, both / either, 1).tolist()
            if len(pictures) < _PICTURES:
                pictures.append(_picture(batch.cues[0, ..., :3], truth[:1], found[:1]))
        return float(np.mean(scores)), pictures

    def calibrate_presence(self) -> float:
        """Lower the presence logit until few empty examples pass, moving or still. Returns by how much."""
        logits = [
            logit
            for as_stills in (False, True)
            for _, _, presence in self._predict(self._checks.empty, as_stills, False)
            for logit in presence.tolist()
        ]
        shift = max(0, float(np.quantile(logits, 1 - FALSE_ALARM_SHARE))) if logits else 0
        self._network.decoder.presence.lower(shift)
        return shift

    @torch.no_grad()
    def _predict(
        self, examples: list[Stored], as_stills: bool, decoder_only: bool
    ) -> Iterator[tuple[Batch, Tensor, Tensor]]:
        self._network.eval()
        groups = group_into_batches(examples, self._batch_size, np.random.default_rng(0))
        with self._context.prefetching(
            load_batch(group, [as_stills] * len(group), self._context) for group in groups
        ) as batches:
            for batch in batches:
                with self._context.autocast():
                    outputs = batch.predict(self._network, decoder_only)
                yield batch, outputs.maps[0].float(), outputs.presence.float()


def _picture(pixels: Tensor, truth: Tensor, found: Tensor) -> Tensor:
    """The frame, its mask and the answer, side by side, as (3, rows, columns) from 0 to 1."""
    masks = [F.interpolate(mask.float(), pixels.shape[:2])[0].expand(3, -1, -1) for mask in (truth, found)]
    return torch.cat([pixels.permute(2, 0, 1) / 255, *masks], dim=2).cpu()
