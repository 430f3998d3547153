"""Which pictures are trained on, and which are held out."""

import logging
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from vcod.datasets.model import Clip, Dataset
from vcod.errors import VcodError
from vcod.training.data.pictures import Entry, Pool

logger = logging.getLogger(__name__)


def entries_of(clip: Clip) -> list[Entry]:
    frames = [frame for frame in clip.frames if frame.image]
    labelled = [index for index, frame in enumerate(frames) if frame.labelled]
    if clip.stills:
        return [Entry(frames[index]) for index in labelled]
    padded = [None, *frames, None]
    # Frames of one clip are much alike, so together they count for far fewer stills.
    return [
        Entry(frames[index], padded[index], padded[index + 2], 1.5 / len(labelled) ** 0.5)
        for index in labelled
    ]


def _groups(clips: Iterable[Clip]) -> list[list[Entry]]:
    """What must stay on one side of a split: a still, or all the clips of one source video."""
    stills: list[list[Entry]] = []
    videos: dict[str, list[Entry]] = defaultdict(list)
    for clip in clips:
        if clip.stills:
            stills += [[entry] for entry in entries_of(clip)]
        else:
            videos[clip.attributes.get("source", clip.name)] += entries_of(clip)
    return stills + [entries for entries in videos.values() if entries]


def _split(dataset: Dataset, validation_share: float, seed: int) -> tuple[list[list[Entry]], ...]:
    if tests := sum(clip.split == "test" for clip in dataset.clips):
        logger.info("%s: leaving out %d of %d clips as test data", dataset.root, tests, len(dataset.clips))
    groups = _groups(clip for clip in dataset.clips if clip.split not in ("test", "val"))
    if not groups:
        raise VcodError(f"{dataset.root} has no images with masks outside its test and validation splits")
    if (held_out := _groups(clip for clip in dataset.clips if clip.split == "val")) or len(groups) == 1:
        return groups, held_out
    groups = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
    count = min(max(1, round(len(groups) * validation_share)), len(groups) - 1)
    return groups[count:], groups[:count]


def split_pools(
    datasets: Sequence[Dataset], validation_share: float, seed: int, weights: Sequence[float] = ()
) -> tuple[Pool, Pool]:
    """Training and validation pictures. Test clips are in neither. `weights` has one for each data set."""
    if weights and len(weights) != len(datasets):
        raise VcodError(f"dataset_weights has {len(weights)} values, for {len(datasets)} data sets")
    training: list[Entry] = []
    validation: list[Entry] = []
    for number, dataset in enumerate(datasets):
        weight = weights[number] if weights else 1
        for pool, groups in zip((training, validation), _split(dataset, validation_share, seed), strict=True):
            pool += [
                replace(one, weight=weight * one.weight, dataset=number) for group in groups for one in group
            ]
    if not validation:
        if len(training) < 2:
            raise VcodError("training needs at least two labelled pictures, so that one can be held out")
        logger.warning(
            "There is no second video to hold out, so the last frames are. "
            "Validation will read higher than new footage would."
        )
        count = min(max(1, round(len(training) * validation_share)), len(training) - 1)
        training, validation = training[:-count], training[-count:]
    return Pool(training), Pool(validation)
