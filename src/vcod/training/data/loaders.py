"""The batches of each step. They depend on the seed and the step alone, so a run can start from any."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from vcod.concurrency import parallel_map
from vcod.models.architecture import Architecture
from vcod.training.augment.paper import augment
from vcod.training.data.batches import Batch, group_into_batches, load_batch, stack_batch
from vcod.training.data.examples import Example, make_example
from vcod.training.data.pictures import Pool
from vcod.training.data.store import Stored
from vcod.training.distributed import DistributedContext
from vcod.training.recipe import Recipe

T = TypeVar("T")


class Loader(Protocol):
    steps_per_epoch: int

    def pieces(self, step: int) -> list[Batch]:
        """This process's share of the step's examples, in a piece for each round of accumulation."""


def _pieces(batch: Sequence[T], recipe: Recipe, context: DistributedContext) -> list[Sequence[T]]:
    return [context.share(batch)[piece :: recipe.accumulation] for piece in range(recipe.accumulation)]


class StoredLoader:
    """For a frozen encoder: the same examples in every epoch."""

    def __init__(self, examples: list[Stored], recipe: Recipe, context: DistributedContext) -> None:
        self._recipe, self._context = recipe, context
        self._epoch = lru_cache(1)(
            lambda epoch: group_into_batches(
                examples, recipe.batch_size, np.random.default_rng([recipe.seed, epoch])
            )
        )
        self.steps_per_epoch = len(self._epoch(0))

    def pieces(self, step: int) -> list[Batch]:
        recipe, (epoch, index) = self._recipe, divmod(step, self.steps_per_epoch)
        examples = self._epoch(epoch)[index]
        as_stills = (
            np.random.default_rng([recipe.seed, epoch, index]).random(recipe.batch_size) < recipe.still_share
        )
        # A short batch repeats itself, so that every process has as much to do.
        return [
            load_batch(
                [examples[slot % len(examples)] for slot in slots],
                [as_stills[slot] for slot in slots],
                self._context,
            )
            for slots in _pieces(range(recipe.batch_size), recipe, self._context)
        ]


class FreshLoader:
    """For an encoder that is trained whole: each picture newly augmented, about once an epoch."""

    def __init__(
        self, pool: Pool, architecture: Architecture, recipe: Recipe, context: DistributedContext
    ) -> None:
        self._entries, self._architecture = pool.entries, architecture
        self._recipe, self._context = recipe, context
        self._order = lru_cache(2)(self.epoch_order)
        self.steps_per_epoch = math.ceil(len(pool.entries) / recipe.batch_size)

    def epoch_order(self, epoch: int) -> NDArray[np.intp]:
        """Indices into the pool. Each comes once, or more or less often by the weight of its data set."""
        rng, factors = np.random.default_rng([self._recipe.seed, epoch]), self._recipe.dataset_weights
        order = rng.permutation(len(self._entries))
        if not factors:
            return order
        ends = np.cumsum([factors[self._entries[index].dataset] for index in order])
        evenly_spaced = (np.arange(len(order)) + rng.random()) * ends[-1] / len(order)
        return rng.permutation(order[np.searchsorted(ends, evenly_spaced)])

    def pieces(self, step: int) -> list[Batch]:
        numbers = range(step * self._recipe.batch_size, (step + 1) * self._recipe.batch_size)
        return [
            stack_batch(list(parallel_map(self._example, piece, len(piece))), self._context)
            for piece in _pieces(numbers, self._recipe, self._context)
        ]

    def _example(self, number: int) -> Example:
        epoch, index = divmod(number, len(self._entries))
        rng = np.random.default_rng([self._recipe.seed, epoch, index + 1])
        picture = augment(rng, self._entries[self._order(epoch)[index]].read_as_filmed(), self._recipe.side)
        return make_example(self._architecture, picture.image, picture.previous, picture.alpha)
