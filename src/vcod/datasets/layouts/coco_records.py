"""The records that COCO and YouTube-VIS have in common."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeAlias

from pydantic import AfterValidator, BaseModel, ConfigDict

from vcod.datasets.exporting import Annotation, Export, read_contents
from vcod.datasets.fields import Coordinate
from vcod.datasets.labels import Shape
from vcod.datasets.model import Clip, Sample
from vcod.datasets.shapes import CocoPolygons, CocoRle
from vcod.masks import Box, Rle, encode_rle
from vcod.masks.rle import rle_area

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


Segmentation: TypeAlias = (
    _Rle | tuple[Annotated[tuple[Coordinate, ...], AfterValidator(_in_pairs)], ...] | None
)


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


def check_distinct(ids: Iterable[object], kind: str) -> None:
    """Annotations find their image or video by its id, and would otherwise land on two."""
    for shared, count in Counter(ids).most_common(1):
        if count > 1:
            raise ValueError(f"{count} {kind} have the id {shared!r}")


class Description(NamedTuple):
    segmentation: Rle | None
    """Always RLE, since COCO's polygons cannot cut holes."""
    area: float
    box: list[float]


class WrittenFrame(NamedTuple):
    file_name: str
    height: int
    width: int
    objects: dict[tuple[int, str], Description]
    """By id and category."""


def write_frame(export: Export, clip: Clip, frame: Sample, images: str) -> WrittenFrame:
    """Copy the image into the clip's folder under `images`, and describe its objects."""
    height, width, found = read_contents(clip, frame)
    objects = {(item.object_id, item.category): _describe(item) for item in found}
    return WrittenFrame(export.copy_image(frame, f"{images}/{clip.name}"), height, width, objects)


def _describe(annotation: Annotation) -> Description:
    rle = None if annotation.mask is None else encode_rle(annotation.mask)
    return Description(rle, rle_area(rle) if rle else annotation.box.area, list(annotation.box))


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
    (export.folder / _FILE_NAMES[0]).write_text(json.dumps(document), encoding="ascii")
