"""Joining a folder of images to a folder of masks."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from vcod.datasets.labels import MaskFile
from vcod.datasets.model import Sample
from vcod.errors import VcodError
from vcod.masks import Encoding
from vcod.media.limits import MAX_FRAME_NUMBER
from vcod.media.listing import list_folders, list_images, natural_key
from vcod.media.names import composed

_MASK_SUFFIX = re.compile(r"[_-](gt|mask|segmentation)$", re.IGNORECASE)


def frame_number(name: str) -> int | None:
    """The last number in a name, unless it is too long to be a frame's."""
    numbers = natural_key(name)[0][1::2]
    return last if numbers and (last := int(numbers[-1])) <= MAX_FRAME_NUMBER else None


def subfolders(folder: Path) -> dict[str, Path]:
    """By lower-case name, since archives and their copies differ in case."""
    return {path.name.lower(): path for path in list_folders(folder)}


def folders_by_name(folder: Path | None) -> dict[str, Path]:
    """The folders in a folder, if there is such a folder, by their `composed` names."""
    return {composed(path.name): path for path in list_folders(folder)} if folder and folder.is_dir() else {}


def pair_folders(
    images: Path | None, masks: Path, encoding: Encoding = Encoding.ANY
) -> Iterator[tuple[str, tuple[Sample, ...]]]:
    """Each clip's name and frames, where the folders of images and of masks each hold a folder per clip."""
    image_folders, mask_folders = folders_by_name(images), folders_by_name(masks)
    for name in image_folders | mask_folders:
        if frames := pair(image_folders.get(name), mask_folders.get(name), encoding):
            yield name, frames


def by_stem(folder: Path | None) -> dict[str, Path]:
    """The images in a folder, if there is such a folder. Stems are `composed`, like all names of frames."""
    found: dict[str, Path] = {}
    for path in list_images(folder) if folder and folder.is_dir() else []:
        if (other := found.setdefault(composed(path.stem), path)) != path:
            raise VcodError(f"{other} and {path.name} name the same frame: keep one of them")
    return found


def loose_name(name: str) -> object:
    """What an image and its mask share when they differ in case, zero padding or a suffix such as `_gt`."""
    return tuple(natural_key(_MASK_SUFFIX.sub("", name))[0])


def pair(
    images: Path | None,
    masks: Path | None,
    encoding: Encoding = Encoding.ANY,
    key: Callable[[str], object] = loose_name,
) -> tuple[Sample, ...]:
    """A sample for each image, and for each mask without one. Stems pair first, then unique keys."""
    image_files, mask_files = by_stem(images), by_stem(masks)
    spare_images = _by_unique_key(image_files.keys() - mask_files.keys(), key)
    for shared, stem in _by_unique_key(mask_files.keys() - image_files.keys(), key).items():
        name = spare_images.get(shared) or _MASK_SUFFIX.sub("", stem)
        if name and name not in mask_files:
            mask_files[name] = mask_files.pop(stem)
    return tuple(
        Sample(
            name,
            image_files.get(name),
            MaskFile(mask_files[name], encoding) if name in mask_files else None,
            number=frame_number(name),
        )
        for name in sorted(image_files.keys() | mask_files.keys(), key=natural_key)
    )


def _by_unique_key(stems: set[str], key: Callable[[str], object]) -> dict[object, str]:
    keys = {stem: key(stem) for stem in sorted(stems)}
    counts = Counter(keys.values())
    return {shared: stem for stem, shared in keys.items() if counts[shared] == 1}
