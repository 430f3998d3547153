"""The records that COCO and YouTube-VIS have in common."""

import json
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict

from vcod.datasets.exporting import Annotation, Export
from vcod.datasets.labels import Shape
from vcod.datasets.model import Clip
from vcod.datasets.shapes import CocoPolygons, CocoRle
from vcod.masks import Box, encode_rle

_FILE_NAMES = ("annotations.json", "instances.json", "_annotations.coco.json")


class Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class Category(Record):
    id: int
    name: str


class File(Record):
    categories: list[Category]

    @cached_property
    def classes(self) -> dict[int, str]:
        return {category.id: category.name for category in self.categories}


class Video(Record):
    """Other tools ignore the fields with defaults, which are ours."""

    id: int
    stills: bool | None = None
    clip_attributes: dict[str, str] = {}


class _Rle(Record):
    size: tuple[int, int]
    counts: str | tuple[int, ...]


def _in_pairs(ring: tuple[float, ...]) -> tuple[float, ...]:
    if len(ring) % 2:
        raise ValueError("a polygon needs as many y as x")
    return ring


Segmentation: TypeAlias = _Rle | tuple[Annotated[tuple[float, ...], AfterValidator(_in_pairs)], ...] | None


def find_file(folder: Path, key: str) -> Path | None:
    """The annotation file that uses `key`. Searching its bytes is much quicker than parsing it."""
    present = filter(Path.is_file, (folder / name for name in _FILE_NAMES))
    return next((path for path in present if f'"{key}"'.encode() in path.read_bytes()), None)


def geometry(segmentation: Segmentation, box: Box | None, size: tuple[int, int]) -> Shape | Box | None:
    if isinstance(segmentation, _Rle):
        if segmentation.size != size:
            raise ValueError(f"a mask of size {list(segmentation.size)} is on a frame of size {list(size)}")
        return CocoRle(segmentation.counts)
    return CocoPolygons(segmentation) if segmentation else box


def describe(annotation: Annotation) -> tuple[object, float, list[float]]:
    """Segmentation, area and box. Always RLE, since COCO's polygons cannot cut holes."""
    if annotation.mask is None:
        return None, annotation.box.area, list(annotation.box)
    return encode_rle(annotation.mask), int(annotation.mask.sum()), list(annotation.box)


def video_record(video_id: int, clip: Clip) -> dict[str, Any]:
    return {
        "id": video_id,
        "name": clip.name,
        "stills": clip.stills,
        "clip_attributes": dict(clip.attributes),
    }


def write_file(export: Export, **tables: list[dict[str, Any]]) -> None:
    categories = [{"id": number, "name": name} for number, name in enumerate(export.classes, start=1)]
    document = {
        "info": {"description": export.dataset.name},
        "licenses": [],
        "categories": categories,
        **tables,
    }
    with (export.folder / _FILE_NAMES[0]).open("w", encoding="ascii") as file:
        json.dump(document, file)
