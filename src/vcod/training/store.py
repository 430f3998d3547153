"""Examples, made once and kept on disk."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from safetensors.numpy import save_file

from vcod.progress import Progress
from vcod.training.examples import Example
from vcod.training.features import FeatureCache


@dataclass(frozen=True)
class Stored:
    path: Path
    size: tuple[int, ...]
    two_frames: bool
    needs_motion: bool
    is_empty: bool
    features: tuple[Path, ...]
    """Of the current frame, then of any previous one. Without them, `path` holds the frames."""


def _store(folder: Path, cache: FeatureCache | None, index: int, make: Callable[[], Example]) -> Stored:
    example = make()
    frames = [frame for frame in (example.current, example.previous) if frame is not None]
    arrays = {"cues": example.cues, "target": example.target} | (
        {} if cache else {"frames": np.stack(frames)}
    )
    path = folder / f"{index}.safetensors"
    save_file(arrays, path)
    features = tuple(map(cache.put, frames)) if cache else ()
    two_frames, is_empty = len(frames) == 2, not example.target.any()
    return Stored(path, example.current.shape, two_frames, example.needs_motion, is_empty, features)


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
