"""The labelled pictures that training draws from, and the ones it holds apart."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.errors import VcodError
from vcod.media.images import read_image
from vcod.models.cues import resize

logger = logging.getLogger(__name__)

_LONGEST_SIDE = 1280  # Twice what any crop needs, and a bound on the cost of augmenting it.


@dataclass(frozen=True, eq=False)
class Picture:
    image: Pixels
    alpha: Floats
    """How much of each pixel is object, from 0 to 1."""
    previous: Pixels | None = None
    """A neighbouring frame of the same clip."""


@dataclass(frozen=True)
class Entry:
    sample: Sample
    neighbours: tuple[Sample, ...] = ()
    weight: float = 1

    def read(self, rng: Generator) -> Picture:
        image, mask = _read_image(self.sample), self.sample.read_mask()
        height, width = image.shape[:2]
        if abs(mask.shape[1] / mask.shape[0] * height / width - 1) > 0.02:
            raise VcodError(
                f"{self.sample.image}: its mask is {mask.shape[1]}×{mask.shape[0]}, another shape"
            )
        alpha = cv2.resize(mask.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
        if not self.neighbours:
            return Picture(image, alpha)
        # Footage played backwards is as good a lesson in motion.
        neighbour = _read_image(self.neighbours[rng.integers(len(self.neighbours))])
        return Picture(image, alpha, resize(neighbour, (height, width)))


def _read_image(sample: Sample) -> Pixels:
    assert sample.image is not None
    image = read_image(sample.image)
    scale = _LONGEST_SIDE / max(image.shape)
    return (
        resize(image, (round(image.shape[0] * scale), round(image.shape[1] * scale))) if scale < 1 else image
    )


class Pool:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._cumulative_weights = np.cumsum([entry.weight for entry in entries])

    def draw(self, rng: Generator) -> Picture:
        index = np.searchsorted(self._cumulative_weights, rng.uniform(0, self._cumulative_weights[-1]))
        return self.entries[index].read(rng)


def _entries(clip: Clip) -> list[Entry]:
    frames = [frame for frame in clip.frames if frame.image]
    labelled = [index for index, frame in enumerate(frames) if frame.labelled]
    if clip.stills:
        return [Entry(frames[index]) for index in labelled]
    # Frames of one clip are much alike, so together they count for far fewer stills.
    return [
        Entry(
            frames[index],
            (*frames[index - 1 : index], *frames[index + 1 : index + 2]),
            1.5 / len(labelled) ** 0.5,
        )
        for index in labelled
    ]


def _groups(clips: Iterable[Clip]) -> list[list[Entry]]:
    """What must stay on one side of a split: a still, or all the clips of one source video."""
    stills: list[list[Entry]] = []
    videos: dict[str, list[Entry]] = defaultdict(list)
    for clip in clips:
        if clip.stills:
            stills += [[entry] for entry in _entries(clip)]
        else:
            videos[clip.attributes.get("source", clip.name)] += _entries(clip)
    return stills + [entries for entries in videos.values() if entries]


def split_pools(datasets: Iterable[Dataset], validation_share: float, seed: int) -> tuple[Pool, Pool]:
    """Training and validation pictures. Test clips are in neither."""
    training: list[Entry] = []
    validation: list[Entry] = []
    for dataset in datasets:
        if tests := sum(clip.split == "test" for clip in dataset.clips):
            logger.info(
                "%s: leaving out %d of %d clips as test data", dataset.root, tests, len(dataset.clips)
            )
        groups = _groups(clip for clip in dataset.clips if clip.split not in ("test", "val"))
        if not groups:
            raise VcodError(f"{dataset.root} has no images with masks outside its test and validation splits")
        held_apart = _groups(clip for clip in dataset.clips if clip.split == "val")
        if not held_apart and len(groups) > 1:
            groups = [groups[index] for index in np.random.default_rng(seed).permutation(len(groups))]
            count = max(1, round(len(groups) * validation_share))
            held_apart, groups = groups[:count], groups[count:]
        training += [entry for group in groups for entry in group]
        validation += [entry for group in held_apart for entry in group]
    if not validation:
        raise VcodError(
            "training needs at least two clips or stills in a data set, so that one can be held apart"
        )
    return Pool(training), Pool(validation)
