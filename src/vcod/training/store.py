"""Examples made once and kept on disk, and the batches drawn from them."""

import os
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from safetensors.numpy import save_file
from safetensors.torch import load_file
from torch import Tensor

from vcod.models.cues import MOTION_CHANNELS
from vcod.models.encoder import Embedding
from vcod.models.oscnet import OSCNet
from vcod.progress import Progress
from vcod.training.examples import Example
from vcod.training.features import FeatureCache, read_features


@dataclass(frozen=True)
class Stored:
    path: Path
    size: tuple[int, ...]
    two_frames: bool
    needs_motion: bool
    features: tuple[Path, ...]
    """Of the current frame, then of any previous one. Without them, `path` holds the frames."""


@dataclass(frozen=True, eq=False)
class Batch:
    current: Embedding
    previous: Embedding | None
    cues: Tensor
    target: Tensor
    """(batch, 1, rows, columns), from 0 to 1."""

    def predict(self, network: OSCNet) -> list[Tensor]:
        memory = network.encoder.remember(self.previous) if self.previous else None
        return network.decode(self.current, memory, self.cues)


def _store(folder: Path, cache: FeatureCache | None, index: int, make: Callable[[], Example]) -> Stored:
    example = make()
    frames = [frame for frame in (example.current, example.previous) if frame is not None]
    arrays = {"cues": example.cues, "target": example.target} | (
        {} if cache else {"frames": np.stack(frames)}
    )
    path = folder / f"{index}.safetensors"
    save_file(arrays, path)
    features = tuple(map(cache.put, frames)) if cache else ()
    return Stored(path, example.current.shape, len(frames) == 2, example.needs_motion, features)


def store_examples(
    makers: Sequence[Callable[[], Example]], folder: Path, cache: FeatureCache | None, progress: Progress
) -> list[Stored]:
    folder.mkdir(parents=True, exist_ok=True)
    stored = []
    with ThreadPoolExecutor(os.cpu_count()) as threads:
        for example in threads.map(partial(_store, folder, cache), range(len(makers)), makers):
            stored.append(example)
            progress(f"Preparing {folder.name} examples", len(stored), len(makers))
    return stored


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
    cues = torch.stack([file["cues"] for file in files])
    for index, example in enumerate(examples):
        if as_stills[index] and not example.needs_motion and not example.two_frames:
            cues[index][MOTION_CHANNELS] = 0

    def embedding(frame: int) -> Embedding:
        if not examples[0].features:
            return network.embed(torch.stack([file["frames"][frame] for file in files]).to(device))
        features = [read_features(example.features[frame]) for example in examples]
        return [torch.cat([one.to(device, dtype) for one in level]) for level in zip(*features, strict=True)]

    target = torch.stack([file["target"] for file in files]).to(device)[:, None] / 255
    return Batch(embedding(0), embedding(1) if examples[0].two_frames else None, cues.to(device), target)
