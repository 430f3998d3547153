"""MoCA's boxes: `JPEGImages/<clip>/` and a VIA export, `Annotations/annotations.csv`."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from vcod.datasets.fields import COORDINATES
from vcod.datasets.importing import relative_path
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import by_stem, folders_by_name, frame_number
from vcod.datasets.text import parsing, read_text
from vcod.errors import VcodError
from vcod.masks import MAX_ID, Box
from vcod.media.listing import natural_key
from vcod.media.names import composed

_TABLE = "Annotations/annotations.csv"
_RECTANGLE = 2
_QUADRANT = Box(0, 0, float("inf"), float("inf"))


def matches(folder: Path) -> bool:
    return (folder / _TABLE).is_file()


def read(folder: Path) -> Iterator[Clip]:
    clips: dict[str, dict[str, dict[int, Box]]] = defaultdict(dict)
    for image, box in _rows(folder / _TABLE):
        boxes = clips[image.parent.name].setdefault(image.stem, {})
        if box:
            boxes[len(boxes) + 1] = box
        if len(boxes) > MAX_ID:
            raise VcodError(
                f"{folder / _TABLE}: {image} has more than the {MAX_ID} boxes that a frame can hold"
            )
    image_folders = folders_by_name(folder / "JPEGImages")
    for name, drawn in clips.items():
        images = by_stem(image_folders.get(name))
        frames = tuple(
            Sample(stem, images.get(stem), boxes=drawn.get(stem), number=frame_number(stem))
            for stem in sorted(images.keys() | drawn.keys(), key=natural_key)
        )
        with parsing(folder / _TABLE):
            yield Clip(name, frames, folder=folder / name)


def _rows(path: Path) -> Iterator[tuple[PurePosixPath, Box | None]]:
    lines = read_text(path).splitlines()
    start = next((index for index, line in enumerate(lines) if "file_list" in line.lower()), None)
    if start is None:
        raise VcodError(f"{path}: no `# CSV_HEADER = ...` line names the columns, such as file_list")
    delimiter = max(",;\t", key=lines[start].count)
    columns = [name.rpartition("=")[2].strip(' "').lower() for name in lines[start].split(delimiter)]
    for number, line in enumerate(lines[start + 1 :], start=start + 2):
        with parsing(f"{path}, line {number}", csv.Error):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            cells = [cell.strip() for cell in cells]
            if not any(cells) or cells[0].startswith("#"):
                continue
            row = dict(zip(columns, cells, strict=False))
            file = json.loads(row["file_list"])[0] if row["file_list"].startswith('["') else row["file_list"]
            if not relative_path(file).parent.name:
                raise ValueError(f"{file!r} is not a frame's path, /<clip>/<frame>.jpg")
            yield relative_path(composed(file)), _box(row["spatial_coordinates"])


def _box(text: str) -> Box | None:
    """The part of the box that is right of and below the picture's corner."""
    numbers = COORDINATES.validate_json(text or "[]")
    if not numbers:
        return None
    if len(numbers) != 5 or numbers[0] != _RECTANGLE:
        raise ValueError(f"{text} is not a box, [2, x, y, width, height]")
    box = Box(*numbers[1:])
    return box if box.x >= 0 and box.y >= 0 and min(box[2:]) > 0 else box.intersection(_QUADRANT)
