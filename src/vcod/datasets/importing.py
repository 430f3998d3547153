"""What the readers of annotation files share."""

import os
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import NamedTuple, TypeVar

from vcod.datasets.conventions import are_stills
from vcod.datasets.exporting import UNNAMED_CLASS
from vcod.datasets.labels import Shape, Shapes
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import frame_number
from vcod.errors import VcodError
from vcod.masks import MAX_ID, VOID, Box
from vcod.media.limits import check_stated_size
from vcod.media.names import as_on_disk, composed

Key = TypeVar("Key", bound=Hashable)


class Entry(NamedTuple):
    """One object on one frame, as a file lists it."""

    object_id: int
    category: str | None
    geometry: Shape | Box


@dataclass(frozen=True)
class ListedFrame:
    name: str
    image: Path | None
    size: tuple[int, int]
    """(height, width)"""
    entries: list[Entry]

    def to_sample(self, source: Path) -> Sample:
        check_stated_size(*self.size, source)
        shapes = tuple((i, geometry) for i, _, geometry in self.entries if not isinstance(geometry, Box))
        boxes = {i: geometry for i, _, geometry in self.entries if isinstance(geometry, Box)}
        if shapes and boxes.keys() - dict(shapes).keys():
            raise VcodError(
                f"{source}: frame {self.name!r} has masks for some objects and only boxes for others"
            )
        has_mask = bool(shapes) or not boxes
        return Sample(
            composed(self.name),
            self.image,
            Shapes(source, self.size, shapes) if has_mask else None,
            None if has_mask else boxes,
            frame_number(self.name),
            categories={i: name for i, name, _ in self.entries if name and name != UNNAMED_CLASS},
        )


def blanks_as_boxes(clips: list[Clip]) -> list[Clip]:
    """Where every object is a box, a frame with no object has no boxes, rather than an empty mask."""
    frames = [frame for clip in clips for frame in clip.frames]
    masks = (frame.labels for frame in frames if frame.labels)
    if not any(frame.boxes for frame in frames) or any(not isinstance(m, Shapes) or m.shapes for m in masks):
        return clips
    return [
        replace(c, frames=tuple(replace(f, labels=None, boxes={}) if f.labels else f for f in c.frames))
        for c in clips
    ]


def assemble_clip(
    name: str,
    frames: Iterable[Sample],
    folder: Path,
    attributes: Mapping[str, str],
    stills: bool | None = None,
) -> Clip:
    """A category that all objects share becomes the clip's. `stills` is inferred if the file does not say."""
    samples = tuple(frames)
    categories = {category for frame in samples for category in frame.categories.values()}
    if len(categories) == 1 and {attributes.get("category")} <= {None, *categories} and _all_named(samples):
        attributes = {**attributes, "category": categories.pop()}
        samples = tuple(replace(frame, categories={}) for frame in samples)
    if stills is None:
        stills = are_stills(name, attributes.get("split"), samples)
    return blanks_as_boxes([Clip(name, samples, stills, attributes, folder)])[0]


def _all_named(frames: Iterable[Sample]) -> bool:
    for frame in frames:
        ids = dict(frame.labels.shapes) if isinstance(frame.labels, Shapes) else frame.boxes or {}
        if ids.keys() - frame.categories.keys() - {VOID}:
            return False
    return True


def assign_ids(preferred: Mapping[Key, int | None], where: object) -> dict[Key, int]:
    """The file's own ids if they are distinct and fit in an instance map, and otherwise 1, 2, 3 in order."""
    if len(preferred) > MAX_ID:
        raise VcodError(f"{where}: {len(preferred)} objects are more than the {MAX_ID} that a clip can hold")
    usable = {key: wish for key, wish in preferred.items() if wish is not None and 1 <= wish <= MAX_ID}
    if len(set(usable.values())) == len(preferred):
        return usable
    return {key: number for number, key in enumerate(preferred, start=1)}


def relative_path(text: str) -> PurePosixPath:
    """A path as written on any system."""
    return PurePosixPath(text.replace("\\", "/"))


def stays_inside(path: PurePosixPath) -> bool:
    """An annotation file may not point at files outside its data set, which a conversion would then copy."""
    return not (path.is_absolute() or ".." in path.parts or ":" in path.as_posix()[:2])


def find_image(folder: Path, path: PurePosixPath, part: str = "") -> Path | None:
    """The image that an annotation file names, in the usual places. `part` is a folder such as `val2017`."""
    homes = (PurePosixPath(kind, below) for below in (part, "") for kind in ("", "images", "JPEGImages"))
    places = (as_on_disk(folder, home / path) for home in homes)
    # Unlike `Path.is_file`, this says no to a name that is too long for the disk.
    return next(filter(os.path.isfile, places), None) if stays_inside(path) else None
