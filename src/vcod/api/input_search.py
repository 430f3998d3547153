"""Walks the paths that a user gave, to find the footage in them and nothing else."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vcod.datasets import Clip, is_dataset, open_dataset
from vcod.datasets.layouts.folders import MASK_FOLDERS
from vcod.errors import VcodError
from vcod.media.listing import IMAGE_SUFFIXES, UNREADABLE_SUFFIXES, VIDEO_SUFFIXES, is_litter, list_entries
from vcod.media.names import is_rising
from vcod.media.sequence import ImageSource
from vcod.media.source import Source
from vcod.media.video import VideoSource
from vcod.reports.detect import EVENTS, PAGE
from vcod.reports.detect_files import ASSETS, ClipFiles


@dataclass(frozen=True)
class Failure:
    """An input that cannot be read."""

    path: Path | None
    message: str
    """One line that names the input and the cause."""


@dataclass(frozen=True)
class Footage:
    """A clip that is not yet named or opened."""

    stem: str
    path: Path | None
    open: Callable[[str], Source]
    files: tuple[Path, ...] = ()
    parent: Path | None = None
    """The folder whose name goes in front if the stem is not enough."""
    suffix: str = ""


def search(path: Path, stills: bool) -> Iterator[Footage | Failure]:
    """What is at `path`. Nothing, without a failure, if there is only litter or an earlier run's output."""
    if path.is_dir():
        found = list(_Walk(stills).folder(path))
        yield from found
        if not found and not _holds_results(absolute(path)):
            yield Failure(path, f"{path}: the folder holds no videos or images")
    elif not path.is_file():
        yield Failure(path, f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}")
    elif not _is_output(absolute(path)) and not _is_stray(path):
        yield _file(path)


def absolute(path: Path) -> Path:
    """Without `.` and `..`, yet a link keeps the name that the user gave it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


class _Walk:
    def __init__(self, stills: bool) -> None:
        self._stills = stills
        self._visited: set[Path] = set()

    def folder(self, folder: Path, in_dataset: bool = False) -> Iterator[Footage | Failure]:
        """Inside a data set only videos are new: its images are its clips or its masks."""
        if (real := folder.resolve()) in self._visited:  # Links can form a loop.
            return
        self._visited.add(real)
        try:
            entries = list_entries(folder)
        except OSError as error:
            yield Failure(folder, f"{folder}: {error.strerror}")
            return
        children = [entry for entry in entries if entry.is_dir()]
        files = _footage_files(folder, entries)
        images = [] if in_dataset else [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
        videos = [file for file in files if file.suffix.lower() in VIDEO_SUFFIXES]
        if not in_dataset and _is_labelled(folder, children):
            in_dataset, clips = True, list(self._dataset(folder, is_all=not (images or videos)))
            yield from clips
            used = {file for clip in clips if isinstance(clip, Footage) for file in clip.files}
            images = [image for image in images if absolute(image) not in used]
            if used and len(images) == 1:  # The data set's teaser.
                images = []
        if images:
            # A camera trap saves photographs between its videos.
            opener = partial(ImageSource, path=folder, files=images, stills=self._stills or bool(videos))
            yield Footage(absolute(folder).name, folder, opener, tuple(images), absolute(folder).parent)
        yield from map(_file, videos)
        if not in_dataset:
            yield from _unreadable(folder, files)
        for child in children:
            yield from self.folder(child, in_dataset)

    def _dataset(self, folder: Path, is_all: bool) -> Iterator[Footage | Failure]:
        try:
            dataset = open_dataset(folder)
        except (VcodError, OSError) as error:
            yield Failure(folder, str(error))
            return
        clips = [clip for clip in dataset.clips if any(frame.image for frame in clip.frames)]
        if not clips and is_all:
            yield Failure(folder, f"{folder}: the data set has labels but no images")
        for clip in clips:
            yield self._clip(clip, dataset.root)

    def _clip(self, clip: Clip, root: Path) -> Footage:
        frames = [frame for frame in clip.frames if frame.image]
        files = tuple(frame.image for frame in frames if frame.image)
        numbers = [frame.number for frame in frames if frame.number is not None]
        has_folder = clip.folder is not None and clip.folder.name == clip.name and clip.folder.is_dir()
        path = clip.folder if clip.folder and has_folder else files[0].parent
        opener = partial(
            ImageSource,
            path=path,
            files=files,
            stills=self._stills or clip.stills,
            names=[frame.name for frame in frames],
            numbers=numbers if len(numbers) == len(frames) and is_rising(numbers) else None,
            times_seconds=[frame.time_seconds for frame in frames],
        )
        return Footage(clip.name, path, opener, files, clip.folder.parent if clip.folder else root)


def _file(path: Path) -> Footage | Failure:
    if path.suffix.lower() in UNREADABLE_SUFFIXES:
        return Failure(path, f"{path}: this format cannot be read: convert it to JPEG, PNG or MP4")
    is_image = path.suffix.lower() in IMAGE_SUFFIXES
    opener = partial(ImageSource, path=path, files=[path]) if is_image else partial(VideoSource, path)
    return Footage(path.stem, path, opener, (path,), absolute(path).parent, path.suffix)


def _footage_files(folder: Path, entries: list[Path]) -> list[Path]:
    home = absolute(folder)
    holds_masks = _is_clip_output(home.parent, home.name)
    # A link to nothing stays, to be reported. A pipe would block the reader for ever.
    files = (entry for entry in entries if entry.is_file() or not entry.exists())
    return [file for file in files if not (holds_masks if file.suffix == ".png" else _is_output(file))]


def _unreadable(folder: Path, files: list[Path]) -> Iterator[Failure]:
    # A camera that saves RAW beside JPEG has taken one picture.
    readable = {file.stem for file in files if file.suffix.lower() in IMAGE_SUFFIXES}
    left = [
        file for file in files if file.suffix.lower() in UNREADABLE_SUFFIXES and file.stem not in readable
    ]
    if left:
        which = left[0].name + (f" and {len(left) - 1} more" if left[1:] else "")
        yield Failure(folder, f"{folder}: {which} cannot be read without converting to JPEG, PNG or MP4")


def _is_labelled(folder: Path, children: list[Path]) -> bool:
    """Whether this is a data set, and not footage whose results happen to be in a folder such as `masks`."""
    masks = (child for child in children if child.name.lower() in MASK_FOLDERS)
    return all(any(child.iterdir()) and not _holds_results(child) for child in masks) and is_dataset(folder)


def _holds_results(folder: Path) -> bool:
    return (folder / ASSETS).is_dir() or _is_clip_output(folder.parent, folder.name)


def _is_clip_output(out: Path, name: str) -> bool:
    """The summary is there from the first frame on. The other two survive a copy without hidden files."""
    files = ClipFiles(out, name)
    return files.summary.is_file() or (files.records.is_file() and files.overlay.is_file())


def _is_output(file: Path) -> bool:
    if file.suffix == ".png":
        return _is_clip_output(file.parent.parent, file.parent.name)
    if file.name in (PAGE, EVENTS):
        return (file.parent / ASSETS).is_dir()
    blank = ClipFiles(file.parent, "")
    endings = (ending for ending in (blank.overlay.name, blank.records.name) if file.name.endswith(ending))
    return any(_is_clip_output(file.parent, file.name.removesuffix(ending)) for ending in endings)


def _is_stray(file: Path) -> bool:
    """Litter that a shell's `*` swept up. A hidden video that is asked for by name is footage."""
    is_media = file.suffix.lower() in IMAGE_SUFFIXES | VIDEO_SUFFIXES
    return is_litter(file) and (file.name.startswith("._") or not is_media)
