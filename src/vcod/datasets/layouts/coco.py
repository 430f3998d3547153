"""COCO: `annotations.json` and `images/<clip>/`, or `annotations/instances_<part>.json` and `<part>/`."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from vcod.datasets.conventions import split_named
from vcod.datasets.exporting import Export
from vcod.datasets.fields import CheckedBox, FrameNumber, Seconds
from vcod.datasets.importing import Entry, ListedFrame, assemble_clip, assign_ids, find_image, relative_path
from vcod.datasets.layouts import coco_records as records
from vcod.datasets.model import Clip, Sample
from vcod.datasets.text import parsing, read_text
from vcod.media.listing import natural_key
from vcod.media.names import composed


class _Image(records.Record):
    id: int | str
    file_name: str
    height: int
    width: int
    video_id: int | None = None
    frame_number: FrameNumber | None = None
    time_seconds: Seconds | None = None


class _Annotation(records.Record):
    image_id: int | str
    category_id: int
    segmentation: records.Segmentation = None
    bbox: CheckedBox | None = None
    instance_id: int | None = None


class _File(records.File):
    images: list[_Image]
    annotations: list[_Annotation]
    videos: tuple[records.Video, ...] = ()


def _files(folder: Path) -> dict[str, Path]:
    """By the part of the data set that each describes, such as `val2017`."""
    if path := records.find_file(folder, "file_name"):
        return {"": path}
    paths = sorted(folder.glob("annotations/instances_*.json"))
    return {path.stem.removeprefix("instances_"): path for path in paths}


def matches(folder: Path) -> bool:
    return bool(_files(folder))


def read(folder: Path) -> Iterator[Clip]:
    for part, path in _files(folder).items():
        yield from _read_part(folder, part, path)


def _read_part(folder: Path, part: str, path: Path) -> Iterator[Clip]:
    split = split_named(part)
    with parsing(path):
        file = _File.model_validate_json(read_text(path))
        records.check_distinct((image.id for image in file.images), "images")
        videos: dict[int | None, records.Video] = {video.id: video for video in file.videos}
        annotations: dict[int | str, list[_Annotation]] = {image.id: [] for image in file.images}
        for annotation in file.annotations:
            if annotation.image_id not in annotations:
                raise ValueError(f"an annotation is for image {annotation.image_id!r}, which is not listed")
            annotations[annotation.image_id].append(annotation)
        by_folder: dict[PurePosixPath, list[_Image]] = defaultdict(list)
        for image in file.images:
            by_folder[relative_path(composed(image.file_name)).parent].append(image)
        for home, images in by_folder.items():
            frames = [_sample(image, annotations[image.id], file.classes, path, part) for image in images]
            video = videos.get(images[0].video_id, records.Video(id=0))
            if video.stills is None:  # Plain COCO has neither an order nor ids that last.
                frames.sort(key=lambda frame: natural_key(frame.name))
            place = folder.joinpath(part, *(name for name in home.parts if name not in ("/", "..")))
            attributes = ({"split": split} if split else {}) | video.clip_attributes
            yield assemble_clip(place.name, frames, place, attributes, video.stills is not False)


def _sample(
    image: _Image, annotations: list[_Annotation], classes: dict[int, str], path: Path, part: str
) -> Sample:
    name, size = relative_path(image.file_name), (image.height, image.width)
    ids = assign_ids({index: item.instance_id for index, item in enumerate(annotations)}, f"{path}: {name}")
    entries = [
        Entry(ids[index], classes.get(item.category_id), geometry)
        for index, item in enumerate(annotations)
        if (geometry := records.geometry(item.segmentation, item.bbox, size))
    ]
    picture = find_image(path.parents[1] if part else path.parent, name, part)
    sample = ListedFrame(name.stem, picture, size, entries).to_sample(path)
    number = sample.number if image.frame_number is None else image.frame_number
    return replace(sample, number=number, time_seconds=image.time_seconds)


def write(export: Export) -> None:
    videos, images = [], list[dict[str, Any]]()
    annotations: list[dict[str, Any]] = []
    for video_id, clip in enumerate(export.clips, start=1):
        videos.append(records.video_record(video_id, clip))
        frames = clip.annotated_frames
        written = export.map(partial(records.write_frame, images="images"), clip, frames)
        for frame, (file_name, height, width, objects) in zip(frames, written, strict=True):
            image = _Image(
                id=len(images) + 1,
                file_name=file_name,
                height=height,
                width=width,
                video_id=video_id,
                frame_number=frame.number,
                time_seconds=frame.time_seconds,
            )
            images.append(image.model_dump(exclude_defaults=True))
            for (object_id, category), (segmentation, area, box) in objects.items():
                annotations.append(
                    {
                        "id": len(annotations) + 1,
                        "image_id": image.id,
                        "category_id": export.class_index(category) + 1,
                        "instance_id": object_id,
                        "segmentation": segmentation or [],
                        "area": area,
                        "bbox": box,
                        "iscrowd": 0,
                    }
                )
    records.write_file(export, videos=videos, images=images, annotations=annotations)
