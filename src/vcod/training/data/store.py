"""Examples, made once and kept on disk, so that a resumed run and other processes find them there."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from vcod.concurrency import parallel_map
from vcod.errors import VcodError
from vcod.files import replacing
from vcod.progress import Progress
from vcod.training.data.examples import Example, Maker
from vcod.training.data.features import FeatureCache
from vcod.training.distributed import DistributedContext


@dataclass(frozen=True)
class Stored:
    path: str
    """Of its cues and target."""
    features: Sequence[str]
    """Of the current frame, then of any previous one. Without them, `path` holds the frames."""
    kind: str
    """The same for examples that can share a batch."""
    needs_motion: bool
    is_empty: bool


def _store(example: Example, path: Path, cache: FeatureCache | None) -> Stored:
    frames = [frame for frame in (example.current, example.previous) if frame is not None]
    arrays = {"cues": example.cues, "target": example.target}
    if cache is None:
        arrays["frames"] = np.stack(frames)
    path.write_bytes(save(arrays))
    features = [str(cache.put(frame)) for frame in frames] if cache else []
    kind = f"{len(frames)} of {example.current.shape}"
    return Stored(
        str(path), features, kind, example.needs_motion or len(frames) == 2, not example.target.any()
    )


def store_examples(
    makers: Sequence[Maker],
    folder: Path,
    cache: FeatureCache | None,
    context: DistributedContext,
    progress: Progress,
) -> list[Stored]:
    """Each process makes its share of those that are missing."""
    folder.mkdir(parents=True, exist_ok=True)

    def listed(index: int) -> list[Stored] | None:
        path = folder / f"{index}.json"
        stored = [Stored(**fields) for fields in json.loads(path.read_bytes())] if path.exists() else []
        files = [Path(file) for one in stored for file in (one.path, *one.features)]
        return stored if stored and all(map(Path.exists, files)) else None

    def make(index: int) -> None:
        stored = [
            asdict(_store(example, folder / f"{index}-{number}.safetensors", cache))
            for number, example in enumerate(makers[index]())
        ]
        with replacing(folder / f"{index}.json") as partial:  # Last, so that it vouches for the rest.
            partial.write_text(json.dumps(stored))

    missing = [index for index in context.share(range(len(makers))) if not listed(index)]
    for done, _ in enumerate(parallel_map(make, missing, most_threads=64), start=1):
        progress(f"Preparing {folder.name} examples", done, len(missing))
    context.wait()
    examples = [listed(index) for index in range(len(makers))]
    if not all(examples):
        raise VcodError(f"examples are missing from {folder}, which all processes must share")
    return [one for stored in examples for one in stored or ()]
