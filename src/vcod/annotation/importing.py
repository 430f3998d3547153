"""Turning footage, and what a detector found in it, into a project's clips."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from vcod.annotation.frame_files import copying, plain_name
from vcod.datasets.importing import assign_ids
from vcod.detection.records import FrameRecord
from vcod.errors import VcodError
from vcod.masks.rle import Rle, check_rle, empty_rle
from vcod.media.frame import Frame
from vcod.media.sequence import ImageSource
from vcod.media.source import Source
from vcod.media.video import VideoSource
from vcod.motion.cuts import are_one_scene, scene_thumbnail
from vcod.progress import Progress
from vcod.project import Project
from vcod.project.additions import NewClip, NewFrame, NewLabel

# About the size at which the detector looks for cuts, for which the limits of `is_cut` were set.
# A flash looks like two cuts in a row.
_SHORTEST_SCENE_FRAMES = 3
# Every object has a label on every frame of its clip, so the visitors of a long recording cannot share one.
_USUAL_MOST_OBJECTS = 10


def import_footage(
    project: Project, key: str, source: Source, fps: float | None, cut: bool, progress: Progress
) -> list[int]:
    """Sample a source into clips, and return their ids. With `cut`, each scene of a video is a clip."""
    frames = source.frames(fps)
    scenes = _with_cuts(frames) if cut and isinstance(source, VideoSource) else ((f, False) for f in frames)
    return _import(project, key, source, scenes, source.estimate_count(fps), {}, progress)


def import_results(
    project: Project, key: str, source: Source, records: Sequence[FrameRecord], cut: bool, progress: Progress
) -> list[int]:
    """The frames that `detect` or `track` saw, with its objects as model-labelled masks."""
    by_name, is_video = {record.frame: record for record in records}, isinstance(source, VideoSource)
    frames = source.fetch([record.number for record in records]) if is_video else source.frames()

    starts = set(_clip_starts(records, at_scenes=is_video)) if cut and not source.stills else set()

    def scenes() -> Iterator[tuple[Frame, bool]]:
        found = 0
        for frame in frames:
            record = by_name.get(frame.name)
            if record and (record.height, record.width) == frame.pixels.shape[:2]:
                found += 1
                yield frame, frame.name in starts
        if found < len(records):
            raise VcodError(f"{source.path} has changed since the results were made from it")

    return _import(project, key, source, scenes(), len(records), by_name, progress)


def _clip_starts(records: Sequence[FrameRecord], at_scenes: bool) -> Iterator[str]:
    """The frames that begin a scene, or bring one object too many."""
    objects: set[int] = set()
    for record in records:
        present = {item.id for item in record.objects}
        is_full = len(objects | present) > max(_USUAL_MOST_OBJECTS, 2 * len(present), len(objects))
        if is_full or (at_scenes and record.starts_scene):
            objects = set()
            yield record.frame
        objects |= present


def _import(
    project: Project,
    key: str,
    source: Source,
    scenes: Iterable[tuple[Frame, bool]],
    total: int | None,
    records: Mapping[str, FrameRecord],
    progress: Progress,
) -> list[int]:
    pieces: list[list[tuple[NewFrame, FrameRecord | None]]] = [[]]
    with copying(project, key) as files:
        for done, (frame, starts_scene) in enumerate(scenes, 1):
            if starts_scene and len(pieces[-1]) >= _SHORTEST_SCENE_FRAMES:
                pieces.append([])
            original = source.file_of(frame.number) if isinstance(source, ImageSource) else None
            pieces[-1].append((files.add(frame, original), records.get(frame.name)))
            progress(f"Importing {source.name}", done, total)
        name, clips = plain_name(source.name), []
        for number, piece in enumerate(pieces, 1):
            clip = NewClip(name, [frame for frame, _ in piece], source.stills)
            if len(pieces) > 1:
                clip = replace(clip, name=f"{name}_{number}", attributes={"source": name})
            _add_results(clip, [record for _, record in piece if record])
            clips.append(clip)
        return project.add_source(key, clips)


def _with_cuts(frames: Iterable[Frame]) -> Iterator[tuple[Frame, bool]]:
    before = None
    for frame in frames:
        now = scene_thumbnail(frame.pixels)
        yield frame, before is not None and not are_one_scene(before, now)
        before = now


def _add_results(clip: NewClip, records: Sequence[FrameRecord]) -> None:
    """A frame without an object is labelled too: the detector says that it is absent."""
    if clip.stills:  # Their objects are unrelated, so each picture counts its own from 1.
        found = [dict(enumerate(record.objects, 1)) for record in records]
    else:
        found = [{item.id: item for item in record.objects} for record in records]
    ids = assign_ids({number: number for objects in found for number in sorted(objects)}, clip.name)
    for position, (record, objects) in enumerate(zip(records, found, strict=True)):
        for number, object_id in (ids or {1: 1}).items():
            label = NewLabel(empty_rle(record.height, record.width), confidence=1)
            if item := objects.get(number):
                if not 0 <= item.confidence <= 1:
                    raise VcodError(f"{clip.name}/{record.frame}: {item.confidence} is not a confidence")
                rle = Rle(size=[record.height, record.width], counts=item.rle.counts)
                label = NewLabel(check_rle(rle), item.confidence)
            clip.objects[object_id], clip.labels[position, object_id] = None, label
