"""What the names of folders and frames say about a clip."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from os.path import isdir
from pathlib import Path

from vcod.datasets.model import Sample
from vcod.errors import VcodError
from vcod.media.images import image_size
from vcod.media.listing import list_folders

_SPLIT = re.compile(
    r"(?:moca-video-)?(train|val|test)(?:ing|id|idation)?(?:easy|hard)?"
    r"(?:[ _-]?(?:dataset|data|set|dev|challenge)|20\d\d)?(?:_per_sq)?"
)
_SIZE_PROBES = 7


def split_named(name: str) -> str | None:
    """The split that a name such as `Train`, `test-dev` or `TestDataset_per_sq` stands for."""
    match = _SPLIT.fullmatch(name.lower())
    return match[1] if match else None


def holds_clips(folder_name: str) -> bool:
    """Whether this is one of MoCA-Mask's folders, whose children are clips whatever they are called."""
    return folder_name.lower().endswith("_per_sq") or folder_name.lower().startswith("moca-video-")


def split_of(folder: Path) -> str | None:
    """The split that a folder holds. A lone `train` among several folders like it shows a railway train."""
    if holds_clips(folder.parent.name):
        return None
    if folder.name == "train" and (inside := list_folders(folder)):
        others = [other for other in list_folders(folder.parent) if other != folder]
        # Unlike `Path.is_dir`, this passes over a neighbour that may not be entered.
        alike = sum(all(isdir(other / kind.name) for kind in inside) for other in others)  # noqa: PTH112
        if alike > 1 and not any(split_named(other.name) for other in others):
            return None
    return split_named(folder.name)


def is_numbered(frames: Sequence[Sample]) -> bool:
    """Whether the names differ in nothing but their numbers."""
    return len({re.sub(r"\d+", "0", frame.name) for frame in frames}) == 1


def sizes_differ(frames: Sequence[Sample]) -> bool:
    """Judged on a few headers. One odd frame among many is a fault in a clip, and does not make it stills."""
    sizes: Counter[tuple[int, int]] = Counter()
    for frame in frames[:: max(1, len(frames) // _SIZE_PROBES)]:
        if path := frame.image or (frame.labels and frame.labels.path):
            with suppress(VcodError):  # Reported by whoever reads it.
                sizes[image_size(path)] += 1
    odd = sizes.total() - max(sizes.values(), default=0)
    return odd > 1 or odd == sizes.total() - odd == 1


def are_stills(name: str, split: str | None, frames: Sequence[Sample]) -> bool:
    """For a folder that its layout does not declare to be a clip. One named after its split is no video."""
    is_whole_split = split is not None and split_named(name) == split
    return is_whole_split or not is_numbered(frames) or sizes_differ(frames)
