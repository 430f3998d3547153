"""Examples as tensors, ready for the network."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor

from vcod.models.encoders.base import Embedding
from vcod.models.oscnet.decoder import Outputs
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import MOTION_CHANNELS
from vcod.training.data.examples import Example
from vcod.training.data.features import read_features
from vcod.training.data.store import Stored
from vcod.training.distributed import DistributedContext


@dataclass(frozen=True, eq=False)
class Batch:
    cues: Tensor
    target: Tensor
    """(batch, 1, rows, columns), from 0 to 1."""
    frames: Sequence[Tensor] = ()
    """The current frames, then any previous ones."""
    features: Sequence[Embedding] = ()
    """In their place, from a frozen encoder: each embedding, then its last level from before training."""

    def predict(self, network: OSCNet, decoder_only: bool) -> Outputs:
        """`decoder_only` skips the encoder where its levels are stored, which is four times as fast."""
        current, *previous = [one[:-1] for one in self.features] or map(network.embed, self.frames)
        if decoder_only and self.features:
            return network.decode([*network.encoder.early_levels(current), self.features[0][-1]], self.cues)
        memory = network.encoder.remember(previous[0]) if previous else None
        return network.decode(network.encoder.mix(current, memory), self.cues)


def group_into_batches(examples: Sequence[Stored], batch_size: int, rng: Generator) -> list[list[Stored]]:
    """Shuffle, keeping each batch to one kind. The last of each kind may be short."""
    alike = defaultdict(list)
    for index in rng.permutation(len(examples)):
        alike[examples[index].kind].append(examples[index])
    batches = [
        group[start : start + batch_size]
        for group in alike.values()
        for start in range(0, len(group), batch_size)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]


def load_batch(examples: Sequence[Stored], as_stills: Sequence[bool], context: DistributedContext) -> Batch:
    """`as_stills` hides an example's motion cues, unless it cannot do without them."""
    files = [load_file(example.path) for example in examples]
    stacked = {name: torch.stack([file[name] for file in files]).to(context.device) for name in files[0]}
    for cues, example, as_still in zip(stacked["cues"], examples, as_stills, strict=True):
        if as_still and not example.needs_motion:
            cues[MOTION_CHANNELS] = 0
    features = [
        [
            torch.cat(level).to(context.device, context.dtype)
            for level in zip(*(read_features(Path(path)) for path in paths), strict=True)
        ]
        for paths in zip(*(example.features for example in examples), strict=True)
    ]
    frames = () if features else stacked["frames"].unbind(1)
    return Batch(stacked["cues"], stacked["target"][:, None] / 255, frames, features)


def stack_batch(examples: Sequence[Example], context: DistributedContext) -> Batch:
    """Beside pairs, a still is its own previous frame, which is the same as having none."""
    columns = [
        [one.cues for one in examples],
        [one.target for one in examples],
        [one.current for one in examples],
    ]
    if any(one.previous is not None for one in examples):
        columns.append([one.current if one.previous is None else one.previous for one in examples])
    cues, target, *frames = (torch.from_numpy(np.stack(column)).to(context.device) for column in columns)
    return Batch(cues, target[:, None] / 255, frames)
