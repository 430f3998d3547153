"""DAVIS 2016 and 2017: `JPEGImages/480p/<clip>/`, `Annotations/480p/<clip>/` and `ImageSets/<year>/`."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from vcod.datasets.conventions import sizes_differ, split_named
from vcod.datasets.exporting import Export
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import pair_folders, subfolders
from vcod.datasets.text import read_text, write_lines
from vcod.masks import Encoding, write_instances
from vcod.media.listing import is_litter, list_folders
from vcod.media.names import composed

_RESOLUTIONS = ("480p", "full-resolution", "1080p")
_MAX_SPLIT_CHARACTERS = 60  # It names a file.
_ANNOTATIONS = ("annotations", "annotations_unsupervised")


def _annotations(folder: Path) -> Path | None:
    inside = subfolders(folder)
    return next((inside[name] for name in _ANNOTATIONS if name in inside), None)


def top_folder(folder: Path) -> Path | None:
    """The top of the data set, if `folder` is its `Annotations` or one resolution in that."""
    masks = folder.parent if folder.name.lower() in _RESOLUTIONS else folder
    return masks.parent if masks.name.lower() in _ANNOTATIONS else None


def matches(folder: Path) -> bool:
    annotations = _annotations(folder)
    return bool(annotations and list_folders(annotations))


def read(folder: Path, masks: Path | None = None) -> Iterator[Clip]:
    """`masks` is the folder that the user named, where there are several kinds or resolutions."""
    masks = masks or _annotations(folder)
    assert masks is not None
    inside = subfolders(masks)
    masks = next((inside[name] for name in _RESOLUTIONS if name in inside), masks)
    resolution = masks.name if masks.name.lower() in _RESOLUTIONS else ""
    images = subfolders(folder).get("jpegimages", folder / "JPEGImages") / resolution
    splits = _splits(folder)
    for name, frames in pair_folders(images, masks, Encoding.DAVIS):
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
            splits[composed(name)] = split_named(path.stem) or path.stem
    return splits


def write(export: Export) -> None:
    """As DAVIS 2017, at the frames' own size, in the `480p` folders where loaders look."""
    names_by_split = defaultdict(list)
    for clip in export.clips:
        if (
            clip.split
            and clip.split.replace("-", "_").isidentifier()
            and len(clip.split) <= _MAX_SPLIT_CHARACTERS
        ):
            names_by_split[clip.split].append(clip.name)
        export.map(_write_frame, clip, clip.frames)
    for split, names in names_by_split.items():
        write_lines(export.folder / "ImageSets/2017" / f"{split}.txt", names)


def _write_frame(export: Export, clip: Clip, frame: Sample) -> None:
    export.copy_image(frame, f"JPEGImages/480p/{clip.name}")
    if frame.labelled:
        path = export.folder / "Annotations/480p" / clip.name / f"{frame.name}.png"
        write_instances(path, frame.read_instances())
