"""Finding what is wrong with a data set before it spoils a result."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from itertools import pairwise
from typing import NamedTuple

from vcod.arrays import Floats
from vcod.concurrency import parallel_map
from vcod.datasets.duplicates import fingerprint, near_duplicates
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.errors import VcodError
from vcod.masks import Box, foreground
from vcod.masks.reading import describe_oddity
from vcod.media.images import image_size
from vcod.media.listing import IMAGE_SUFFIXES
from vcod.progress import Progress, silent, with_progress


class Kind(Enum):
    UNREADABLE = "unreadable or missing file"
    NO_IMAGE = "labels without an image"
    NO_MASK = "image without a mask"
    SIZE_MISMATCH = "labels that do not fit their image"
    DUPLICATE = "near-duplicate across splits"
    SHARED_SOURCE = "source video in several splits"
    SIZE_CHANGE = "clip whose frames differ in size"
    ODD_ENCODING = "odd mask encoding"
    EMPTY_MASK = "empty mask"
    FULL_MASK = "mask that covers everything"
    NO_IMAGES = "clip with no images"
    NO_LABELS = "clip with no labels"


@dataclass(frozen=True)
class Finding:
    kind: Kind
    where: str
    """A clip's name, or `clip/frame`."""
    detail: str = ""
    is_error: bool = True
    """An error would spoil training or scores. The rest may be intended."""


@dataclass(frozen=True)
class Check:
    dataset: Dataset
    findings: list[Finding]

    @property
    def errors(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_error]


@dataclass
class _Inspection:
    findings: list[Finding] = field(default_factory=list)
    image_size: tuple[int, ...] | None = None
    fingerprint: Floats | None = None


class _Picture(NamedTuple):
    name: str
    split: str
    group: int
    """A clip counts once, and so does each still."""
    fingerprint: Floats


def check(dataset: Dataset, progress: Progress = silent) -> Check:
    """Decode every image and mask, and compare the pictures of different splits."""
    findings: list[Finding] = []
    pictures: list[_Picture] = []
    samples = list(dataset.samples())
    inspections = with_progress(
        parallel_map(lambda pair: _inspect(*pair), samples), "Checking", len(samples), progress
    )
    for clip in dataset.clips:
        findings += _gaps(clip)
        sizes, first = set(), len(pictures)
        for frame, seen in zip(clip.frames, inspections, strict=False):
            findings += seen.findings
            sizes |= {seen.image_size} if seen.image_size else set()
            if clip.split and seen.fingerprint is not None:
                group = len(pictures) if clip.stills else first
                pictures.append(_Picture(f"{clip.name}/{frame.name}", clip.split, group, seen.fingerprint))
        if len(sizes) > 1 and not clip.stills:
            findings.append(Finding(Kind.SIZE_CHANGE, clip.name, ", ".join(map(_size, sorted(sizes))), False))
    return Check(dataset, [*findings, *_duplicates(pictures), *_shared_sources(dataset)])


def _size(shape: tuple[int, ...]) -> str:
    return f"{shape[1]}×{shape[0]}"


def _gaps(clip: Clip) -> Iterator[Finding]:
    """Files that have no partner. A clip of masks alone is for scoring, and one of images for detection."""
    if not any(frame.image for frame in clip.frames):
        yield Finding(Kind.NO_IMAGES, clip.name, is_error=False)
        return
    annotated = {frame.name for frame in clip.annotated_frames}
    if not annotated:
        yield Finding(Kind.NO_LABELS, clip.name, is_error=False)
        return
    places = [index for index, frame in enumerate(clip.frames) if frame.name in annotated]
    # A clip that is labelled on every nth frame lacks a mask only where that rhythm breaks.
    steps = Counter(later - place for place, later in pairwise(places))
    step = 1 if clip.stills else max(sorted(steps), key=steps.__getitem__, default=len(clip.frames))
    last = places[0] % step - step
    for index, frame in enumerate(clip.frames):
        if not frame.image:
            yield Finding(Kind.NO_IMAGE, f"{clip.name}/{frame.name}")
        if frame.name in annotated:
            last = index
        elif (index - last) % step == 0:
            yield Finding(Kind.NO_MASK, f"{clip.name}/{frame.name}", is_error=step == 1)


def _inspect(clip: Clip, frame: Sample) -> _Inspection:
    where, seen = f"{clip.name}/{frame.name}", _Inspection()
    try:
        if frame.image:
            seen.image_size, seen.fingerprint = image_size(frame.image), fingerprint(frame.image)
    except VcodError as error:
        seen.findings.append(Finding(Kind.UNREADABLE, where, str(error)))
    try:
        seen.findings += _label_findings(frame, where, seen.image_size)
    except VcodError as error:
        seen.findings.append(Finding(Kind.UNREADABLE, where, str(error)))
    return seen


def _label_findings(frame: Sample, where: str, shape: tuple[int, ...] | None) -> Iterator[Finding]:
    if shape and frame.boxes:
        picture = Box(0, 0, shape[1], shape[0])
        if outside := next((box for box in frame.boxes.values() if not box.intersection(picture)), None):
            yield Finding(Kind.SIZE_MISMATCH, where, f"box {tuple(outside)}, image {_size(shape)}")
    if frame.labels is None:
        return
    mask = foreground(frame.read_instances())
    if shape and shape != mask.shape:
        yield Finding(Kind.SIZE_MISMATCH, where, f"mask {_size(mask.shape)}, image {_size(shape)}")
    if not mask.any() or mask.all():
        yield Finding(Kind.FULL_MASK if mask.any() else Kind.EMPTY_MASK, where, is_error=False)
    if frame.labels.path.suffix.lower() in IMAGE_SUFFIXES and (oddity := describe_oddity(frame.labels.path)):
        yield Finding(Kind.ODD_ENCODING, where, oddity, is_error=False)


def _duplicates(pictures: list[_Picture]) -> Iterator[Finding]:
    if len({picture.split for picture in pictures}) < 2:
        return
    for pair in near_duplicates([p.fingerprint for p in pictures], [p.group for p in pictures]):
        first, second = (pictures[index] for index in pair)
        if first.split != second.split:
            yield Finding(
                Kind.DUPLICATE, first.name, f"in {first.split}, matches {second.name} in {second.split}"
            )


def _shared_sources(dataset: Dataset) -> Iterator[Finding]:
    firsts: dict[str, Clip] = {}
    for clip in dataset.clips:
        if clip.split and (source := clip.attributes.get("source")):
            first = firsts.setdefault(source, clip)
            if first.split != clip.split:
                detail = f"in {clip.split}, shares {source} with {first.name} in {first.split}"
                yield Finding(Kind.SHARED_SOURCE, clip.name, detail)
