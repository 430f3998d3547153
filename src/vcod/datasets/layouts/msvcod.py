"""Our own layout, for everything that MSVCOD records: MoCA-Mask's folders, instance masks and a manifest."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from vcod.datasets.exporting import Export, per_sq_folder
from vcod.datasets.fields import CheckedBox, FrameNumber, Seconds
from vcod.datasets.importing import relative_path, stays_inside
from vcod.datasets.labels import MaskAndInstances, MaskFile
from vcod.datasets.model import VOCABULARIES, Clip, Labels, Sample
from vcod.datasets.text import parsing, read_text
from vcod.masks import MAX_ID, Encoding, foreground, object_boxes, write_instances, write_mask
from vcod.media.names import as_on_disk, composed

MANIFEST = "msvcod.json"
VERSION = 1


def _inside(text: str) -> str:
    if not stays_inside(relative_path(text)):
        raise ValueError("the path leaves the data set's folder")
    if min(text, default=" ") < " ":
        raise ValueError("the path holds a control character")
    return relative_path(text).as_posix()


_Path = Annotated[str, AfterValidator(_inside)]
_ObjectId = Annotated[int, Field(ge=1, le=MAX_ID)]


class _Record(BaseModel):
    # A misspelt key would otherwise be lost without a word.
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class _FrameRecord(_Record):
    name: str
    image: _Path | None = None
    mask: _Path | None = None
    instances: _Path | None = None
    number: FrameNumber | None = None
    time_seconds: Seconds | None = None
    boxes: dict[_ObjectId, CheckedBox] | None = None
    categories: dict[_ObjectId, str] = {}


class _ClipRecord(_Record):
    name: str
    stills: bool = False
    attributes: dict[str, str] = {}
    frames: list[_FrameRecord]


class _Header(BaseModel):
    """Read first, since another version may have other keys."""

    format: Literal["msvcod"]
    version: int
    vocabularies: dict[str, tuple[str, ...]] = {}


class _Manifest(_Record, _Header):
    clips: list[_ClipRecord]


def matches(folder: Path) -> bool:
    return (folder / MANIFEST).is_file()


def read(folder: Path) -> Iterator[Clip]:
    for clip in _load(folder).clips:
        frames = tuple(_sample(frame, folder) for frame in clip.frames)
        with parsing(folder / MANIFEST):
            yield Clip(clip.name, frames, clip.stills, clip.attributes, folder / clip.name)


def read_vocabularies(folder: Path) -> dict[str, tuple[str, ...]]:
    return _Header.model_validate_json(read_text(folder / MANIFEST)).vocabularies


def _load(folder: Path) -> _Manifest:
    with parsing(folder / MANIFEST):
        text = read_text(folder / MANIFEST)
        if (version := _Header.model_validate_json(text).version) != VERSION:
            raise ValueError(f"version {version} is unknown: this vcod reads version {VERSION}")
        return _Manifest.model_validate_json(text)


def _sample(frame: _FrameRecord, folder: Path) -> Sample:
    mask = MaskFile(as_on_disk(folder, frame.mask)) if frame.mask else None
    instances = MaskFile(as_on_disk(folder, frame.instances), Encoding.DAVIS) if frame.instances else None
    labels: Labels | None = MaskAndInstances(mask, instances) if mask and instances else mask or instances
    image = as_on_disk(folder, frame.image) if frame.image else None
    boxes = None if labels else frame.boxes  # Beside a mask, the boxes are only a summary of it.
    return Sample(
        composed(frame.name), image, labels, boxes, frame.number, frame.time_seconds, frame.categories
    )


def write(export: Export) -> None:
    clips = [
        _ClipRecord(
            name=clip.name,
            stills=clip.stills,
            attributes=dict(clip.attributes),
            frames=export.map(_write_frame, clip, clip.frames),
        )
        for clip in export.clips
    ]
    names = dict.fromkeys([*VOCABULARIES, *export.dataset.vocabularies])
    vocabularies = {name: export.dataset.vocabulary(name) for name in names}
    manifest = _Manifest(format="msvcod", version=VERSION, vocabularies=vocabularies, clips=clips)
    text = manifest.model_dump_json(indent=1, exclude_defaults=True)
    (export.folder / MANIFEST).write_text(text + "\n", encoding="utf-8")


def _write_frame(export: Export, clip: Clip, frame: Sample) -> _FrameRecord:
    home = per_sq_folder(clip)
    record = _FrameRecord(
        name=frame.name,
        image=export.copy_image(frame, f"{home}/Imgs") if frame.image else None,
        number=frame.number,
        time_seconds=frame.time_seconds,
        boxes=None if frame.boxes is None else dict(frame.boxes),
        categories=dict(frame.categories),
    )
    if frame.labelled:
        instances = frame.read_instances()
        record.mask, record.instances = (f"{home}/{kind}/{frame.name}.png" for kind in ("GT", "Instances"))
        record.boxes = object_boxes(instances)
        write_mask(export.folder / record.mask, foreground(instances))
        write_instances(export.folder / record.instances, instances)
    return record
