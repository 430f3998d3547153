"""Stored examples, gathered into batches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from numpy.random import Generator
from safetensors.torch import load_file
from torch import Tensor

from vcod.models.cues import MOTION_CHANNELS
from vcod.models.decoder import Outputs
from vcod.models.dinov2 import early_levels
from vcod.models.encoder import Embedding
from vcod.models.oscnet import OSCNet
from vcod.training.features import read_features
from vcod.training.store import Stored


@dataclass(frozen=True, eq=False)
class Batch:
    embeddings: list[Embedding]
    """Of the current frame, then of any previous one."""
    last_level: Tensor | None
    """The current frame's, from before training."""
    cues: Tensor
    target: Tensor
    """(batch, 1, rows, columns), from 0 to 1."""

    def predict(self, network: OSCNet, *, decoder_only: bool = False) -> Outputs:
        """`decoder_only` skips the encoder where its levels are stored, which is five times as fast."""
        current, *previous = self.embeddings
        if decoder_only and self.last_level is not None:
            return network.decode([*early_levels(current), self.last_level], self.cues)
        memory = network.encoder.remember(previous[0]) if previous else None
        return network.decode(network.encoder.mix(current, memory), self.cues)


def group_into_batches(examples: Sequence[Stored], batch_size: int, rng: Generator) -> list[list[Stored]]:
    """Shuffle, keeping each batch to one size and one number of frames."""
    alike = defaultdict(list)
    for index in rng.permutation(len(examples)):
        alike[examples[index].size, examples[index].two_frames].append(examples[index])
    batches = [
        group[start : start + batch_size]
        for group in alike.values()
        for start in range(0, len(group), batch_size)
    ]
    return [batches[index] for index in rng.permutation(len(batches))]


def load_batch(
    examples: Sequence[Stored], network: OSCNet, as_stills: Sequence[bool], dtype: torch.dtype
) -> Batch:
    """`as_stills` hides an example's motion cues, unless it cannot do without them."""
    device = network.mean.device
    files = [load_file(example.path) for example in examples]
    stacked = {name: torch.stack([file[name] for file in files]).to(device) for name in files[0]}
    for cues, example, as_still in zip(stacked["cues"], examples, as_stills, strict=True):
        if as_still and not example.needs_motion and not example.two_frames:
            cues[MOTION_CHANNELS] = 0
    target = stacked["target"][:, None] / 255
    if "frames" in stacked:
        return Batch(
            [network.embed(frames) for frames in stacked["frames"].unbind(1)], None, stacked["cues"], target
        )
    features = [
        [torch.cat(level).to(device, dtype) for level in zip(*map(read_features, paths), strict=True)]
        for paths in zip(*(example.features for example in examples), strict=True)
    ]
    return Batch([frame[:-1] for frame in features], features[0][-1], stacked["cues"], target)
