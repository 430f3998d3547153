"""DAVIS 2016 and 2017: `JPEGImages/480p/<clip>/`, `Annotations/480p/<clip>/` and `ImageSets/<year>/`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from vcod.datasets.conventions import sizes_differ, split_named
from vcod.datasets.exporting import Export
from vcod.datasets.model import Clip
from vcod.datasets.pairing import pair, subfolders
from vcod.datasets.text import read_text, write_lines
from vcod.masks import Encoding, write_instances
from vcod.media.listing import is_litter, list_folders

_RESOLUTIONS = ("480p", "full-resolution", "1080p")


def _annotations(folder: Path) -> Path | None:
    inside = subfolders(folder)
    return inside.get("annotations") or inside.get("annotations_unsupervised")


def matches(folder: Path) -> bool:
    annotations = _annotations(folder)
    return bool(annotations and list_folders(annotations))


def read(folder: Path) -> Iterator[Clip]:
    masks, images = _annotations(folder), subfolders(folder).get("jpegimages", folder / "JPEGImages")
    assert masks is not None
    inside = subfolders(masks)
    resolution = next((inside[name].name for name in _RESOLUTIONS if name in inside), "")
    masks, images = masks / resolution, images / resolution
    splits = _splits(folder)
    for name in {path.name for kind in (masks, images) if kind.is_dir() for path in list_folders(kind)}:
        if frames := pair(images / name, masks / name, Encoding.DAVIS):
            attributes = {"split": splits[name]} if name in splits else {}
            yield Clip(name, frames, sizes_differ(frames), attributes, folder=folder / name)


def _splits(folder: Path) -> dict[str, str]:
    """Each clip's split. The latest year has the last word."""
    splits = {}
    for path in sorted(folder.glob("ImageSets/*/*.txt")):
        if is_litter(path) or path.stem in ("trainval", "all"):
            continue
        for line in filter(None, map(str.strip, read_text(path).splitlines())):
            # The 2016 release lists each frame's paths instead of each clip's name.
            name = PurePosixPath(line).parent.name if "/" in line else line
            splits[name] = split_named(path.stem) or path.stem
    return splits


def write(export: Export) -> None:
    """As DAVIS 2017, at the frames' own size, in the `480p` folders where loaders look."""
    names_by_split = defaultdict(list)
    for clip in export.clips:
        if clip.split and clip.split.replace("-", "_").isidentifier():
            names_by_split[clip.split].append(clip.name)
        for frame in export.each(clip.frames):
            export.copy_image(frame, f"JPEGImages/480p/{clip.name}")
            if frame.labelled:
                path = export.folder / "Annotations/480p" / clip.name / f"{frame.name}.png"
                write_instances(path, frame.read_instances())
    for split, names in names_by_split.items():
        write_lines(export.folder / "ImageSets/2017" / f"{split}.txt", names)
