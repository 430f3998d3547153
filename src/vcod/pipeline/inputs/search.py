"""Walks the paths that a user gave. Every file there is footage, or is accounted for."""

import logging
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from vcod.datasets import Clip, is_dataset, open_dataset
from vcod.datasets.layouts.folders import MASK_FOLDERS
from vcod.errors import VcodError
from vcod.files import absolute
from vcod.media.listing import IMAGE_SUFFIXES, UNREADABLE_SUFFIXES, VIDEO_SUFFIXES, is_litter, list_entries
from vcod.media.names import is_rising
from vcod.media.sequence import ImageSource
from vcod.media.video import VideoSource
from vcod.pipeline.inputs.found import Failure, Footage, Skipped
from vcod.pipeline.inputs.labels import is_named_for_labels, look_like_masks
from vcod.reports.detect import EVENTS, PAGE
from vcod.reports.detect_files import ASSETS, ClipFiles

logger = logging.getLogger(__name__)

Found: TypeAlias = Footage | Failure | Skipped

_MASKS = "masks"
_KNOWN_SUFFIXES = IMAGE_SUFFIXES | VIDEO_SUFFIXES | UNREADABLE_SUFFIXES


def search(path: Path, stills: bool) -> Iterator[Found]:
    """What is at `path`. Nothing, without a failure, if there is only litter or an earlier run's output."""
    if path.is_dir():
        found = list(_Walk(stills).folder(path))
        yield from found
        skipped = [one.reason for one in found if isinstance(one, Skipped)]
        if len(skipped) == len(found) and not _holds_results(absolute(path)):
            cause = "labels but no images" if _MASKS in skipped else "no videos or images"
            yield Failure(path, f"{path}: the folder holds {cause}")
    elif not path.is_file():
        yield Failure(path, f"{path}: {'not a regular file' if path.exists() else 'no such file or folder'}")
    elif not _is_output(absolute(path)) and not _is_stray(path):
        yield _file(path)


class _Walk:
    def __init__(self, stills: bool) -> None:
        self._stills = stills
        self._visited: set[Path] = set()
        self._frames: set[Path] = set()
        """The images of the data sets met so far."""
        self._labels: dict[Path, bool] = {}
        """Their label files, and whether each belongs to an image."""

    def folder(self, folder: Path, in_dataset: bool = False, in_labels: bool = False) -> Iterator[Found]:
        """`in_labels` says that this folder or one above it is named as those of masks are."""
        if (real := folder.resolve()) in self._visited:  # Links can form a loop.
            return
        self._visited.add(real)
        try:
            entries = list_entries(folder)
        except OSError as error:
            yield Failure(folder, f"{folder}: {error.strerror}")
            return
        children, files = [entry for entry in entries if entry.is_dir()], _footage_files(folder, entries)
        clips = self._dataset(folder) if not in_dataset and _is_labelled(folder, children) else []
        yield from clips
        videos = _with_suffix(files, VIDEO_SUFFIXES)
        if images := _with_suffix(files, IMAGE_SUFFIXES):
            # A camera trap saves photographs between its videos.
            yield from self._images(folder, images, bool(videos), in_labels, heads_dataset=bool(clips))
        yield from map(_file, videos)
        yield from _others(folder, files)
        for child in children:
            yield from self.folder(child, in_dataset or bool(clips), in_labels or is_named_for_labels(child))

    def _images(
        self, folder: Path, images: list[Path], stills: bool, in_labels: bool, heads_dataset: bool
    ) -> Iterator[Found]:
        home = absolute(folder)
        rest = [image for image in images if home / image.name not in self._frames]
        if not rest:
            return
        is_paired = [self._labels.get(home / image.name) for image in rest]
        # Cameras write JPEG, so that is what a data set's reader may have mistaken for a mask.
        is_listed = None not in is_paired and not _with_suffix(rest, {".jpg", ".jpeg"})
        if any(is_paired) or is_listed or (in_labels and look_like_masks(rest)):
            yield _skipped(folder, rest, _MASKS)
        elif heads_dataset and len(images) == 1:
            yield _skipped(folder, rest, "a data set's cover picture")
        else:
            stills = self._stills or stills or len(rest) < len(images)
            opener = partial(ImageSource, path=folder, files=rest, stills=stills)
            yield Footage(home.name, folder, opener, tuple(rest), home.parent)

    def _dataset(self, folder: Path) -> list[Footage]:
        """Its clips that have images."""
        try:
            dataset = open_dataset(folder)
        except (VcodError, OSError) as error:
            logger.info("%s is taken as plain footage, not as a data set (%s)", folder, error)
            return []
        for _, frame in dataset.samples():
            if frame.image:
                self._frames.add(absolute(frame.image))
            if frame.labels:
                self._labels[absolute(frame.labels.path)] = frame.image is not None
        return [
            self._clip(clip, dataset.root) for clip in dataset.clips if any(one.image for one in clip.frames)
        ]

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


def _with_suffix(files: Sequence[Path], suffixes: frozenset[str] | set[str]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in suffixes]


def _others(folder: Path, files: list[Path]) -> Iterator[Failure | Skipped]:
    """For the files that are neither readable images nor videos."""
    if unknown := [file for file in files if file.suffix.lower() not in _KNOWN_SUFFIXES]:
        yield _skipped(folder, unknown, "not named as a video or an image")
    unreadable = _with_suffix(files, UNREADABLE_SUFFIXES)
    readable = {file.stem for file in _with_suffix(files, IMAGE_SUFFIXES)}
    if twins := [file for file in unreadable if file.stem in readable]:
        yield _skipped(folder, twins, "the raw form of a picture that was examined")
    if left := [file for file in unreadable if file.stem not in readable]:
        yield _skipped(folder, left, "in a format that must be converted first")
        which = left[0].name + (f" and {len(left) - 1} more" if left[1:] else "")
        yield Failure(folder, f"{folder}: {which} cannot be read without converting to JPEG, PNG or MP4")


def _skipped(folder: Path, files: Sequence[Path], reason: str) -> Skipped:
    return Skipped(absolute(folder), tuple(file.name for file in files), reason)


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
