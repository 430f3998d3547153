"""Writing a data set in another format, and finding what that loses by reading it back."""

import re
import shutil
import uuid
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vcod.concurrency import parallel_map
from vcod.datasets.exporting import Export
from vcod.datasets.layouts import coco, cvat, davis, folders, mots, msvcod, yolo, ytvis
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.datasets.opening import open_dataset
from vcod.datasets.portability import with_portable_names
from vcod.errors import VcodError
from vcod.masks import VOID, foreground
from vcod.media.listing import list_entries
from vcod.progress import Progress, silent, with_progress
from vcod.words import counted

FORMATS = {
    "msvcod": msvcod,
    "moca-mask": folders,
    "davis": davis,
    "coco": coco,
    "ytvis": ytvis,
    "yolo": yolo,
    "mots": mots,
    "cvat": cvat,
}
_MASKS_ONLY = ("moca-mask", "davis", "mots")
_BOX_TOLERANCE_PIXELS = 0.01
# Line breaks, what XML forbids, and the bytes of a file's name that are not UTF-8.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]")


def write_dataset(dataset: Dataset, to: str, out: Path, progress: Progress = silent) -> list[str]:
    """Fill a new or empty folder, wholly or not at all. Returns a phrase for each kind of thing dropped."""
    if to not in FORMATS:
        raise VcodError(f"unknown format {to!r}: choose from {', '.join(FORMATS)}")
    if out.exists() and (not out.is_dir() or list_entries(out)):
        raise VcodError(f"{out} already exists and is not an empty folder: choose another")
    _check_holdable(dataset, to)
    portable = with_portable_names(dataset)
    # Hidden, so that what an interrupted run leaves is never taken for a data set. It is no temporary folder,
    # whose files would keep their owner-only permissions on Windows.
    staging = out / f".{uuid.uuid4().hex}"
    staging.mkdir(parents=True)
    try:
        FORMATS[to].write(Export(portable, staging, progress))
        dropped = _losses(portable, open_dataset(staging), progress)
        for entry in staging.iterdir():
            entry.rename(out / entry.name)
    finally:
        shutil.rmtree(staging)
    return [*_renamings(dataset, portable), *dropped]


def _renamings(dataset: Dataset, portable: Dataset) -> Iterator[str]:
    clips = list(zip(dataset.clips, portable.clips, strict=True))
    frames = [pair for old, new in clips for pair in zip(old.frames, new.frames, strict=True)]
    for unit, pairs in (("clip", clips), ("frame", frames)):
        if changed := [f"{old.name} is now {new.name}" for old, new in pairs if old.name != new.name]:
            yield f"names that are not safe on every system ({counted(len(changed), unit)}: {changed[0]})"


def _check_holdable(dataset: Dataset, to: str) -> None:
    if to in _MASKS_ONLY and not any(frame.labelled for _, frame in dataset.samples()):
        raise VcodError(f"{to} holds only masks, and {dataset.root} has none")
    if to == "yolo" and not any(frame.image for clip in dataset.clips for frame in clip.annotated_frames):
        raise VcodError(f"yolo needs the images of labelled frames, and {dataset.root} has none")
    for clip, frame in dataset.samples():
        names = (clip.name, frame.name, clip.attributes.get("category", ""), *frame.categories.values())
        for name in filter(_NOT_TEXT.search, names):
            raise VcodError(f"{dataset.root}: {name!r:.80} is not one line of UTF-8 text: rename it")


def _losses(original: Dataset, copy: Dataset, progress: Progress) -> list[str]:
    copies = {clip.name: clip for clip in copy.clips}
    lost: Counter[tuple[str, str]] = Counter()
    pairs = []
    for clip in original.clips:
        twin = copies.get(clip.name, Clip(clip.name, (), clip.stills, clip.attributes))
        lost.update((what, "clip") for what in _clip_losses(clip, twin))
        twins = {frame.name: frame for frame in twin.frames}
        pairs += [(clip, frame, twin, twins.get(frame.name)) for frame in clip.frames]
    for losses in with_progress(
        parallel_map(lambda pair: set(_frame_losses(*pair)), pairs), "Reading back", len(pairs), progress
    ):
        lost.update((what, "frame") for what in losses)
    return [f"{what} ({counted(count, unit)})" for (what, unit), count in sorted(lost.items())]


def _clip_losses(clip: Clip, twin: Clip) -> Iterator[str]:
    yield from (
        f"the {name}" for name, value in clip.attributes.items() if twin.attributes.get(name) != value
    )
    if clip.stills != twin.stills:
        yield "the difference between stills and video"


def _frame_losses(clip: Clip, frame: Sample, twin_clip: Clip, twin: Sample | None) -> Iterator[str]:
    if twin is None:
        if frame.labelled:
            yield "masks" if frame.image else "masks without an image, or their names"
        else:
            yield "frames without labels" if frame.boxes is None else "frames with boxes alone"
        return
    if frame.time_seconds != twin.time_seconds:
        yield "source times"
    if frame.number not in (None, twin.number):
        yield "source frame numbers"
    if any(twin_clip.category_of(i, twin) != clip.category_of(i, frame) for i in frame.categories):
        yield "the categories of single objects"
    if frame.labelled:
        yield from _pixel_losses(frame, twin) if twin.labelled else ["masks"]
    elif frame.boxes is not None:
        boxes, kept = list(frame.boxes.values()), list((twin.boxes or {}).values())
        if (
            twin.boxes is None
            or len(boxes) != len(kept)
            or not np.allclose(boxes, kept, atol=_BOX_TOLERANCE_PIXELS)
        ):
            yield "boxes"
        elif frame.boxes.keys() != twin.boxes.keys():
            yield "object ids"


def _pixel_losses(frame: Sample, twin: Sample) -> Iterator[str]:
    before, after = frame.read_instances(), twin.read_instances()
    if before.shape != after.shape:
        yield "the size of masks that do not fit their image"
    elif not np.array_equal(before, after):
        mask = foreground(before)
        if not np.array_equal(mask, foreground(after)):
            yield "mask pixels"
        if not np.array_equal(before[mask], after[mask]):
            yield "object ids"
        if not np.array_equal(before == VOID, after == VOID):
            yield "void pixels, now background"
