"""Reading many frames at once."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from vcod.progress import Progress

Item = TypeVar("Item")
Result = TypeVar("Result")

_BATCH = 64


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], task: str, progress: Progress
) -> Iterator[Result]:
    """Results in order. Threads suffice, as decoders release the GIL; batches keep Ctrl-C prompt."""
    with ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        for start in range(0, len(items), _BATCH):
            progress(task, start, len(items))
            yield from pool.map(work, items[start : start + _BATCH])
