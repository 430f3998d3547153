"""Working on many frames or files at once."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import numpy as np

from vcod.overlap import in_parallel as on_each_core
from vcod.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_THREADS = 8
"""Decoding and filtering release the interpreter's lock. More threads would only queue for it."""


def in_order(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """`map` on all cores, with so few items under way that memory stays flat and Ctrl-C is prompt."""
    # Once it has freed a block this big, glibc keeps each frame's memory for the next, where it would hand it
    # back and fault it in again. That saves a tenth of the time, and the block's pages are never touched.
    np.empty(30 << 20, np.uint8)
    return on_each_core(work, items, _MAX_THREADS)


def with_progress(items: Iterable[Item], task: str, total: int, progress: Progress) -> Iterator[Item]:
    progress(task, 0, total)
    for done, item in enumerate(items, start=1):
        progress(task, done, total)
        yield item


def in_parallel(
    work: Callable[[Item], Result], items: list[Item], task: str, progress: Progress
) -> Iterator[Result]:
    return with_progress(in_order(work, items), task, len(items), progress)
