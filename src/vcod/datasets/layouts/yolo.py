"""YOLO segmentation: `data.yaml`, and `images/` mirrored by `labels/`."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import yaml
from pydantic import BaseModel

from vcod.datasets.conventions import split_named
from vcod.datasets.exporting import (
    UNNAMED_CLASS,
    UNSPLIT,
    Annotation,
    Export,
    named_split_folder,
    read_contents,
)
from vcod.datasets.fields import COORDINATES, checked_box
from vcod.datasets.importing import Entry, ListedFrame, assemble_clip, assign_ids
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import by_stem, frame_number
from vcod.datasets.shapes import Polygon
from vcod.datasets.text import parsing, read_text, write_lines
from vcod.masks import Box
from vcod.masks.polygons import join_rings, trace_rings
from vcod.media.images import image_size
from vcod.media.listing import is_litter
from vcod.media.names import as_on_disk, composed


class _Description(BaseModel):
    names: dict[int, str] | list[str]


def _description(folder: Path) -> Path | None:
    files = [path for path in sorted(folder.glob("*.y*ml")) if path.is_file() and not is_litter(path)]
    return next((path for path in files if b"names" in path.read_bytes()), None)


def _label_roots(folder: Path) -> list[Path]:
    """Both orders are in use: `labels/train/` and `train/labels/`."""
    return [path for path in (folder / "labels", *sorted(folder.glob("*/labels"))) if path.is_dir()]


def matches(folder: Path) -> bool:
    return bool(_description(folder) and _label_roots(folder))


def read(folder: Path) -> Iterator[Clip]:
    description = _description(folder)
    assert description is not None
    with parsing(description, yaml.YAMLError):
        # This loader leaves a class named `no` or `1.10` as text, and never expands `<<` merges.
        names = _Description.model_validate(yaml.load(read_text(description), yaml.BaseLoader)).names
    classes = names if isinstance(names, dict) else dict(enumerate(names))
    for labels in _label_roots(folder):
        images = labels.with_name("images")
        for home in sorted(images.glob("**")):
            below = home.relative_to(images)
            if not home.is_dir() or any(is_litter(Path(part)) for part in below.parts):
                continue
            twin = as_on_disk(labels, below)
            samples = [_read_frame(image, twin, classes) for image in by_stem(home).values()]
            place = labels.parent / below
            split = split_named(next(iter(place.relative_to(folder).parts), ""))
            if samples:
                yield assemble_clip(place.name, samples, place, {"split": split} if split else {})


def _read_frame(image: Path, folder: Path, classes: dict[int, str]) -> Sample:
    """To YOLO, an image without a label file shows nothing. With no folder of them, it was never labelled."""
    if not folder.is_dir():
        return Sample(composed(image.stem), image, number=frame_number(image.stem))
    labels = as_on_disk(folder, f"{image.stem}.txt")
    height, width = image_size(image)
    lines = read_text(labels).splitlines() if labels.is_file() else []
    rows = {number: line.split() for number, line in enumerate(lines, start=1) if line.strip()}
    entries = []
    for number, object_id in assign_ids(dict.fromkeys(rows), labels).items():
        with parsing(f"{labels}, line {number}"):
            index, *values = COORDINATES.validate_python(rows[number])
            if index not in classes:
                raise ValueError(f"class {index:g} has no name in the YAML file")
            if len(values) < 4 or len(values) % 2 or max(map(abs, values)) > 2:
                raise ValueError("expected a class, then a box or three or more x y pairs, between 0 and 1")
            pixels = (np.reshape(values, (-1, 2)) * (width, height)).ravel().tolist()
            x, y, across, down = pixels[:4]
            box = Box(x - across / 2, y - down / 2, across, down)
            geometry = checked_box(box) if len(values) == 4 else Polygon(tuple(pixels))
            entries.append(Entry(object_id, classes[int(index)], geometry))
    return ListedFrame(image.stem, image, (height, width), entries).to_sample(labels)


def write(export: Export) -> None:
    splits = set()
    for clip in export.clips:
        split = named_split_folder(clip)
        # Coordinates are fractions of an image, and mean nothing without it.
        frames = [frame for frame in clip.annotated_frames if frame.image]
        for frame, shapes in zip(frames, export.map(_write_frame, clip, frames), strict=True):
            splits.add(split)
            lines = (f"{export.class_index(category)} {coordinates}" for category, coordinates in shapes)
            write_lines(export.folder / "labels" / split / clip.name / f"{frame.name}.txt", lines)
    roles = {"train": ("train", UNSPLIT), "val": ("val",), "test": ("test",)}
    description: dict[str, object] = {
        role: [f"images/{split}" for split in members if split in splits] or None
        for role, members in roles.items()
    }
    description["names"] = dict(enumerate(export.classes or [UNNAMED_CLASS]))
    text = yaml.safe_dump(description, sort_keys=False, allow_unicode=True)
    write_lines(export.folder / "data.yaml", text.splitlines())


def _write_frame(export: Export, clip: Clip, frame: Sample) -> list[tuple[str, str]]:
    """Returns each object's category and coordinates."""
    export.copy_image(frame, f"images/{named_split_folder(clip)}/{clip.name}")
    height, width, found = read_contents(clip, frame)
    return [(item.category, _coordinates(item, height, width)) for item in found]


def _coordinates(annotation: Annotation, height: int, width: int) -> str:
    if annotation.mask is None:
        x, y, across, down = annotation.box
        points = np.array([(x + across / 2, y + down / 2), (across, down)])
    else:
        points = join_rings(trace_rings(annotation.mask))
    return " ".join(f"{value:.7f}" for value in (points / (width, height)).ravel().tolist())
