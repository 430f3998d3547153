"""Turning a data set's clip into a project's, with its ids, categories and attributes."""

import logging
from collections import Counter, defaultdict

import cv2

from vcod import masks
from vcod.annotation.frame_files import copying, plain_name
from vcod.arrays import Pixels
from vcod.datasets import Clip, Sample
from vcod.errors import VcodError
from vcod.masks import Instances, encode_rle
from vcod.masks.rle import empty_rle
from vcod.media.frame import Frame
from vcod.media.images import read_image
from vcod.progress import Progress
from vcod.project import Project
from vcod.project.additions import NewClip, NewLabel
from vcod.tracking import Prompt, Segmenter
from vcod.tracking.windows import whole
from vcod.words import counted

logger = logging.getLogger(__name__)


def import_labelled(
    project: Project,
    key: str,
    clip: Clip,
    author: str,
    segmenter: Segmenter | None,
    progress: Progress,
) -> tuple[list[int], list[str]]:
    """Returns the new clip's id in a list, and a line for each image or mask that could not be read.

    Masks become keyframes that await review, credited to `author`. The `segmenter` turns boxes into
    model-labelled masks.
    """
    new = NewClip(plain_name(clip.name), [], clip.stills, clip.attributes, author=author)
    found: dict[int, tuple[Sample, dict[int, NewLabel]]] = {}
    losses, with_void = [], 0
    with copying(project, key) as files:
        for position, sample in enumerate(clip.frames):
            progress(f"Importing {clip.name}", position, len(clip.frames))
            try:
                if sample.image is None:
                    raise VcodError(f"{clip.name}/{sample.name}: there is a label but no image")
                pixels = read_image(sample.image)
                number = position if sample.number is None else sample.number
                new.frames.append(
                    files.add(Frame(pixels, sample.name, number, sample.time_seconds), sample.image)
                )
                if sample.labels:
                    instances = _fitted_instances(sample, pixels)
                    with_void += bool((instances == masks.VOID).any())
                    drawn = {i: NewLabel(encode_rle(mask)) for i, mask in masks.objects(instances)}
                    found[len(new.frames) - 1] = sample, drawn
                elif sample.boxes is not None and segmenter:
                    found[len(new.frames) - 1] = sample, _from_boxes(sample, pixels, segmenter)
            except VcodError as error:
                losses.append(str(error))
        if not new.frames:
            raise VcodError(f"none of the images of {clip.name} can be read: {''.join(losses[:1])}")
        if with_void:
            logger.warning("%s: void pixels became background on %s", clip.name, counted(with_void, "frame"))
        _add_labels(new, found)
        return project.add_source(key, [new]), losses


def _fitted_instances(sample: Sample, pixels: Pixels) -> Instances:
    instances = sample.read_instances()
    sample.check_aspect(instances.shape, pixels.shape)
    return cv2.resize(instances, pixels.shape[1::-1], interpolation=cv2.INTER_NEAREST_EXACT)


def _from_boxes(sample: Sample, pixels: Pixels, segmenter: Segmenter) -> dict[int, NewLabel]:
    labels = {}
    for object_id, box in sample.read_boxes().items():
        if (inside := box.intersection(whole(pixels.shape))) and min(inside.width, inside.height) >= 1:
            segment = segmenter.segment(pixels, Prompt(box=inside))[0]
            labels[object_id] = NewLabel(encode_rle(segment.mask()), segment.confidence)
    return labels


def _add_labels(clip: NewClip, found: dict[int, tuple[Sample, dict[int, NewLabel]]]) -> None:
    """An object that a labelled frame does not show is absent from it."""
    named: defaultdict[int, Counter[str | None]] = defaultdict(Counter)
    for sample, labels in found.values():
        for object_id in labels:
            named[object_id][sample.categories.get(object_id)] += 1
    # An object's category must hold wherever a frame names no other.
    clip.objects = {i: None if None in names else names.most_common(1)[0][0] for i, names in named.items()}
    if found and not clip.objects:
        clip.objects = {1: None}
    for position, (sample, labels) in found.items():
        frame = clip.frames[position]
        absent = NewLabel(empty_rle(frame.height, frame.width), None if sample.labels else 1)
        for object_id, usual in clip.objects.items():
            label, category = labels.get(object_id, absent), sample.categories.get(object_id)
            own = None if category == usual else category
            clip.labels[position, object_id] = NewLabel(label.rle, label.confidence, own)
