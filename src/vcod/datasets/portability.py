"""Names for an export's folders and files that hold on every system."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, count

from vcod.datasets.layouts.folders import LAYOUT_FOLDERS
from vcod.datasets.model import Clip, Dataset
from vcod.media.names import disk_key, portable_name


def with_portable_names(dataset: Dataset) -> Dataset:
    """Clips and frames keep their order, and their names wherever those are safe."""
    names = _portable([clip.name for clip in dataset.clips], LAYOUT_FOLDERS)
    return replace(dataset, clips=tuple(map(_renamed, dataset.clips, names)))


def _renamed(clip: Clip, name: str) -> Clip:
    names = _portable([frame.name for frame in clip.frames])
    frames = (
        frame if frame.name == new else replace(frame, name=new)
        for frame, new in zip(clip.frames, names, strict=True)
    )
    return replace(clip, name=name, frames=tuple(frames))


def _portable(names: Sequence[str], reserved: Collection[str] = ()) -> list[str]:
    """Distinct on any disk. Names that need no change choose first."""
    taken, chosen = set(reserved), {}
    for name in sorted(names, key=lambda name: name != portable_name(name)):
        stem = portable_name(name)
        options = chain([stem], (f"{stem}_{number}" for number in count(2)))
        chosen[name] = next(option for option in options if disk_key(option) not in taken)
        taken.add(disk_key(chosen[name]))
    return [chosen[name] for name in names]
