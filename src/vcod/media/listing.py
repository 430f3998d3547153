"""Which files in a folder are footage, and in what order."""

import os
import re
from collections.abc import Callable
from pathlib import Path

# fmt: off
IMAGE_SUFFIXES = frozenset({
    ".avif", ".bmp", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff",
    ".webp",
})
VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".360", ".3g2", ".3gp", ".asf", ".avi", ".divx", ".dv", ".f4v", ".flv", ".gif", ".h264",
    ".h265", ".hevc", ".insv", ".ivf", ".m1v", ".m2t", ".m2ts", ".m2v", ".m4v", ".mjpeg", ".mjpg", ".mkv",
    ".mod", ".mov", ".mp4", ".mpe", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".qt", ".tlv", ".tod", ".ts",
    ".vob", ".vro", ".webm", ".wmv", ".y4m",
})
UNREADABLE_SUFFIXES = frozenset({
    ".3fr", ".arw", ".braw", ".cr2", ".cr3", ".crw", ".dcm", ".dng", ".gpr", ".heic", ".heif", ".hif", ".iiq",
    ".jxl", ".nef", ".nrw", ".orf", ".pef", ".r3d", ".raf", ".raw", ".rw2", ".rwl", ".sr2", ".srw", ".x3f",
})
"""Footage that needs converting first."""

_LITTER = frozenset({
    "$recycle.bin", "@eadir", "__macosx", "desktop.ini", "lost+found", "system volume information",
    "thumbs.db",
})
# fmt: on
_DIGITS = re.compile(r"(\d{1,255})")  # As long as a file's name can be. Python refuses to read thousands.


def natural_key(name: str | Path) -> tuple[list[str | int], str]:
    """A sort key that puts `frame_2` before `frame_10`, whatever the case."""
    parts: list[str | int] = list(_DIGITS.split(str(name).casefold()))
    parts[1::2] = map(int, parts[1::2])
    return parts, str(name)


def is_litter(path: Path | os.DirEntry[str]) -> bool:
    """Whether an operating system or an unfinished write left this, as with `._x.jpg` and `__MACOSX`."""
    return path.name.startswith(".") or path.name.casefold() in _LITTER


def suffixes_in(folder: Path) -> set[str]:
    """Those of the folder's entries, in lower case."""
    return {_split(name)[1] for name in _names(folder, lambda _: True)}


def list_entries(folder: Path) -> list[Path]:
    """The files and folders directly in `folder`, in natural order, without litter."""
    return _in_order(folder, _names(folder, lambda _: True))


def list_images(folder: Path) -> list[Path]:
    """The images directly in `folder`, in natural order, without litter."""
    names = _names(folder, lambda entry: _split(entry.name)[1] in IMAGE_SUFFIXES and not _is_folder(entry))
    return _in_order(folder, names)


def list_folders(folder: Path) -> list[Path]:
    """The folders directly in `folder`, in natural order, without litter."""
    return [folder / name for name in sorted(_names(folder, _is_folder), key=natural_key)]


def _names(folder: Path, is_wanted: Callable[[os.DirEntry[str]], bool]) -> list[str]:
    with os.scandir(folder) as entries:
        return [entry.name for entry in entries if not is_litter(entry) and is_wanted(entry)]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    """The listing tells, without a question to the disk, unless the entry is a link, which may be a loop."""
    return Path(entry).is_dir() if entry.is_symlink() else entry.is_dir()


def _split(name: str) -> tuple[str, str]:
    stem, suffix = os.path.splitext(name)  # noqa: PTH122 (a Path for each of 100,000 names takes seconds)
    return stem, suffix.lower()


def _in_order(folder: Path, names: list[str]) -> list[Path]:
    # By stem first, so that `shot.jpg` comes before `shot (2).jpg`.
    names.sort(key=lambda name: (natural_key(_split(name)[0])[0], natural_key(name)))
    return [folder / name for name in names]
