"""Recognising a data set from the folder it was downloaded to."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from vcod.datasets.attributes import ATTRIBUTES_FILE, with_attributes, with_usual_terms
from vcod.datasets.conventions import holds_clips, split_named, split_of
from vcod.datasets.importing import blanks_as_boxes
from vcod.datasets.layouts import coco, cvat, davis, folders, moca_boxes, mots, msvcod, project, yolo, ytvis
from vcod.datasets.model import Clip, Dataset
from vcod.errors import VcodError
from vcod.files import PathLike, absolute
from vcod.media.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES, list_folders, natural_key, suffixes_in
from vcod.media.names import composed

_LAYOUTS = (project, msvcod, davis, moca_boxes, folders, ytvis, coco, yolo, mots, cvat)
"""In the order in which they are tried."""
_MAX_DEPTH = 5


class _Found(NamedTuple):
    folder: Path
    layout: ModuleType | None
    """None for a folder that holds footage but is no part of a data set."""
    split: str | None


def is_dataset(path: Path) -> bool:
    """Whether a folder holds data sets and no other footage. Only names are read."""
    if not path.is_dir():
        return False
    found = (item.layout for item in _search(path, None))
    return bool(next(found, None)) and all(found)


def open_dataset(path: PathLike, attributes: PathLike | None = None, *, unapproved: bool = False) -> Dataset:
    """List the clips in any known layout, at `path` or a few folders below it.

    `attributes` is a CSV file of clip attributes, to use after any `attributes.csv` in the folder itself.
    Of a labelling project only the approved masks count, unless `unapproved` is set.
    """
    root = absolute(path)
    if not root.is_dir():
        raise VcodError(f"{path}: {'not a folder' if root.exists() else 'no such folder'}")
    if root.name.lower() in folders.MASK_FOLDERS and not is_dataset(root):
        if not (preferred := folders.mask_folder(root.parent) or root).samefile(root):
            raise VcodError(
                f"{path}: the masks of this data set are in {preferred}; move one of the two away"
            )
        root = root.parent
    found = list(_read(root, unapproved))
    if not found and (top := davis.top_folder(root)):
        found, root = [("davis", with_usual_terms(clip)) for clip in davis.read(top, root)], top
    clips, layouts = [clip for _, clip in found], {layout for layout, _ in found}
    if not clips:
        raise VcodError(
            f"{path}: no data set found. Expected masks in a folder named GT, with any images in Imgs,"
            " or the top folder of a layout such as MoCA-Mask or DAVIS"
        )
    vocabularies = msvcod.read_vocabularies(root) if msvcod.matches(root) else {}
    named = _named_apart(blanks_as_boxes(clips), root)
    dataset = Dataset(root.name, root, ", ".join(sorted(layouts)), named, vocabularies)
    if (root / ATTRIBUTES_FILE).is_file():
        dataset = with_attributes(dataset, root / ATTRIBUTES_FILE)
    return with_attributes(dataset, Path(attributes)) if attributes else dataset


def _read(root: Path, unapproved: bool) -> Iterator[tuple[str, Clip]]:
    """Each clip at or below `root`, with the name of its layout."""
    for folder, layout, split in _search(root, _split_above(root)):
        if layout is None:
            continue
        found = project.read(folder, unapproved) if layout is project else layout.read(folder)
        for clip in map(with_usual_terms, found):
            placed = replace(clip, attributes={"split": split, **clip.attributes}) if split else clip
            yield layout.__name__.rpartition(".")[2], placed


def _search(folder: Path, split: str | None, depth: int = 0) -> Iterator[_Found]:
    split = split_of(folder) or split
    layout = next((layout for layout in _LAYOUTS if layout.matches(folder)), None)
    # Pictures at the top of a data set are its teasers.
    footage = VIDEO_SUFFIXES - {".gif"} if layout or not depth else VIDEO_SUFFIXES | IMAGE_SUFFIXES
    if footage & suffixes_in(folder):
        yield _Found(folder, None, split)
    if layout:
        yield _Found(folder, layout, split)
        return
    for child in list_folders(folder) if depth < _MAX_DEPTH else []:
        yield from _search(child, split, depth + 1)


def _split_above(root: Path) -> str | None:
    """Only the long names that data sets use count here: `~/test/` says nothing of what is kept in it."""
    names = (parent.name for parent in root.parents[:2])
    return next((split_named(name) for name in names if holds_clips(name) or "dataset" in name.lower()), None)


def _named_apart(clips: list[Clip], root: Path) -> tuple[Clip, ...]:
    """Add parent folders to names that collide, even if only on a disk that ignores case."""
    parents = [list((clip.folder or root).relative_to(root).parts[:-1]) for clip in clips]
    names = [composed(clip.name) for clip in clips]
    for _ in range(_MAX_DEPTH + 1):
        alike = defaultdict(list)
        for index, name in enumerate(names):
            alike[name.casefold()].append(index)
        for index in (index for group in alike.values() if len(group) > 1 for index in group):
            if parents[index]:
                names[index] = f"{composed(parents[index].pop())}_{names[index]}"
    renamed = (replace(clip, name=name) for clip, name in zip(clips, names, strict=True))
    return tuple(sorted(renamed, key=lambda clip: natural_key(clip.name)))
