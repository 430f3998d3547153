"""Which files in a folder are footage, and in what order."""

import re
from pathlib import Path

# fmt: off
IMAGE_SUFFIXES = frozenset({
    ".avif", ".bmp", ".jfif", ".jp2", ".jpe", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff",
    ".webp",
})
VIDEO_SUFFIXES = frozenset({
    ".264", ".265", ".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".h264", ".h265", ".hevc", ".m2ts", ".m4v",
    ".mjpeg", ".mjpg", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob",
    ".webm", ".wmv", ".y4m",
})
UNREADABLE_SUFFIXES = frozenset({".arw", ".cr2", ".cr3", ".dcm", ".dng", ".heic", ".heif", ".nef", ".raf"})
"""Pictures that need converting first. A folder's owner is told of them, where other files are ignored."""

_LITTER = frozenset({
    "$recycle.bin", "@eadir", "__macosx", "desktop.ini", "lost+found", "system volume information",
    "thumbs.db",
})
# fmt: on


def natural_key(name: str | Path) -> tuple[list[str | int], str]:
    """A sort key that puts `frame_2` before `frame_10`, whatever the case."""
    parts = re.split(r"(\d+)", str(name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], str(name)


def is_litter(path: Path) -> bool:
    """Whether an operating system or an unfinished write left this, as with `._x.jpg` and `__MACOSX`."""
    return path.name.startswith(".") or path.name.casefold() in _LITTER


def list_entries(folder: Path) -> list[Path]:
    """The files and folders directly in `folder`, in natural order, without litter."""
    entries = (path for path in folder.iterdir() if not is_litter(path))
    # By stem first, so that `shot.jpg` comes before `shot (2).jpg`.
    return sorted(entries, key=lambda path: (natural_key(path.stem)[0], natural_key(path.name)))


def list_images(folder: Path) -> list[Path]:
    """The images directly in `folder`, in natural order, without litter."""
    return [
        path for path in list_entries(folder) if path.suffix.lower() in IMAGE_SUFFIXES and not path.is_dir()
    ]


def list_folders(folder: Path) -> list[Path]:
    """The folders directly in `folder`, in natural order, without litter."""
    return sorted(filter(Path.is_dir, list_entries(folder)), key=lambda path: natural_key(path.name))
