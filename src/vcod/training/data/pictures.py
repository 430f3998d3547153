"""The labelled pictures that training draws from."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator

from vcod.arrays import Floats, Pixels
from vcod.datasets.model import Sample
from vcod.media.images import read_image
from vcod.media.resizing import resize
from vcod.motion.cuts import are_one_scene, scene_thumbnail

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
    before: Sample | None = None
    after: Sample | None = None
    weight: float = 1
    dataset: int = 0
    _related: dict[tuple[str, int], bool] = field(default_factory=dict, init=False, compare=False, repr=False)
    """For each neighbour that has been read, by its name and the height that it was read at."""

    def read(self, rng: Generator) -> Picture:
        """With either neighbour: footage played backwards is as good a lesson in motion."""
        neighbours = [one for one in (self.before, self.after) if one]
        return self._read(neighbours[rng.integers(len(neighbours))] if neighbours else None, _LONGEST_SIDE)

    def read_as_filmed(self) -> Picture:
        return self._read(self.before, math.inf)

    def _read(self, neighbour: Sample | None, longest_side: float) -> Picture:
        assert self.sample.image
        image, mask = read_image(self.sample.image), self.sample.read_mask()
        self.sample.check_aspect(mask.shape, image.shape)
        scale = min(1, longest_side / max(image.shape))
        size = round(image.shape[0] * scale), round(image.shape[1] * scale)
        alpha = cv2.resize(mask.astype(np.float32), size[::-1], interpolation=cv2.INTER_AREA)
        image = resize(image, size)
        return Picture(image, alpha, self._read_neighbour(neighbour, image) if neighbour else None)

    def _read_neighbour(self, neighbour: Sample, image: Pixels) -> Pixels | None:
        """None across a cut. Numbered pictures of one size look like a clip, and may be unrelated."""
        key = neighbour.name, len(image)
        if not neighbour.image or self._related.get(key) is False:
            return None
        pixels = resize(read_image(neighbour.image), image.shape[:2])
        if key not in self._related:
            self._related[key] = are_one_scene(scene_thumbnail(pixels), scene_thumbnail(image))
        return pixels if self._related[key] else None


class Pool:
    def __init__(self, entries: list[Entry]) -> None:
        self.entries = entries
        self._cumulative_weights = np.cumsum([entry.weight for entry in entries])

    def draw(self, rng: Generator) -> Picture:
        return self._choose(rng).read(rng)

    def one_dataset(self, rng: Generator) -> "Pool":
        """The pictures of a random data set, which make a likelier scene together than any two."""
        return self._datasets[self._choose(rng).dataset]

    def _choose(self, rng: Generator) -> Entry:
        return self.entries[
            np.searchsorted(self._cumulative_weights, rng.uniform(0, self._cumulative_weights[-1]))
        ]

    @cached_property
    def _datasets(self) -> dict[int, "Pool"]:
        numbers = {entry.dataset for entry in self.entries}
        return {number: Pool([one for one in self.entries if one.dataset == number]) for number in numbers}
