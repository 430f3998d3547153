"""YouTube-VIS: one annotation per object per video, with an entry for every frame."""

from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import Any

from pydantic import Field

from vcod.datasets.exporting import Export
from vcod.datasets.fields import CheckedBox
from vcod.datasets.importing import Entry, ListedFrame, assemble_clip, assign_ids, find_image, relative_path
from vcod.datasets.layouts import coco_records as records
from vcod.datasets.model import Clip, Sample
from vcod.datasets.text import parsing, read_text
from vcod.media.names import composed

_IMAGES = "JPEGImages"


class _Video(records.Video):
    file_names: list[str] = Field(min_length=1)
    height: int
    width: int


class _Track(records.Record):
    video_id: int
    category_id: int
    segmentations: list[records.Segmentation]
    bboxes: tuple[CheckedBox | None, ...] = ()
    instance_id: int | None = None


class _File(records.File):
    videos: list[_Video]
    annotations: list[_Track]


def matches(folder: Path) -> bool:
    return records.find_file(folder, "file_names") is not None


def read(folder: Path) -> Iterator[Clip]:
    path = records.find_file(folder, "file_names")
    assert path is not None
    with parsing(path):
        file = _File.model_validate_json(read_text(path))
        records.check_distinct((video.id for video in file.videos), "videos")
        tracks: dict[int, list[_Track]] = {video.id: [] for video in file.videos}
        parts = defaultdict(list)
        for track in file.annotations:
            if track.video_id not in tracks:
                raise ValueError(f"an annotation is for video {track.video_id}, which is not listed")
            tracks[track.video_id].append(track)
        for video in file.videos:
            parts[relative_path(composed(video.file_names[0])).parent.name or str(video.id)].append(video)
        for name, videos in parts.items():
            frames = [
                frame for video in videos for frame in _samples(video, tracks[video.id], file.classes, path)
            ]
            yield assemble_clip(name, frames, folder / name, videos[0].clip_attributes, videos[0].stills)


def _samples(video: _Video, tracks: list[_Track], classes: dict[int, str], path: Path) -> Iterator[Sample]:
    length, size = len(video.file_names), (video.height, video.width)
    if any(len(track.segmentations) != length or len(track.bboxes) not in (0, length) for track in tracks):
        raise ValueError(f"an annotation of video {video.id} lacks an entry for each of its {length} frames")
    ids = assign_ids({n: track.instance_id for n, track in enumerate(tracks)}, f"{path}: video {video.id}")
    for index, name in enumerate(map(relative_path, video.file_names)):
        entries = []
        for n, track in enumerate(tracks):
            box = track.bboxes[index] if track.bboxes else None
            if geometry := records.geometry(track.segmentations[index], box, size):
                entries.append(Entry(ids[n], classes.get(track.category_id), geometry))
        listed = ListedFrame(name.stem, find_image(path.parent, name), size, entries)
        yield listed.to_sample(path)


def write(export: Export) -> None:
    """A video has one size and lasting identities, so each still, and each change of size, starts another."""
    videos: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for clip in export.clips:
        written = export.map(partial(records.write_frame, images=_IMAGES), clip, clip.annotated_frames)
        for _, run in groupby(
            written, attrgetter("file_name") if clip.stills else attrgetter("height", "width")
        ):
            frames = list(run)
            shared = {"height": frames[0].height, "width": frames[0].width, "length": len(frames)}
            video = records.video_record(len(videos) + 1, clip) | shared
            videos.append(video | {"file_names": [f.file_name.removeprefix(f"{_IMAGES}/") for f in frames]})
            for key in sorted({key for frame in frames for key in frame.objects}):
                entries = (frame.objects.get(key, (None, None, None)) for frame in frames)
                columns = zip(("segmentations", "areas", "bboxes"), zip(*entries, strict=True), strict=True)
                identity = {"instance_id": key[0], "category_id": export.class_index(key[1]) + 1}
                header = {"id": len(annotations) + 1, "video_id": video["id"], "iscrowd": 0}
                annotations.append(header | identity | shared | dict(columns))
    records.write_file(export, videos=videos, annotations=annotations)
