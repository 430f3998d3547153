"""Runs reading and writing beside the main work, with a bounded number of frames in between."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")
Result = TypeVar("Result")

# Enough to ride out a slow frame, and few enough for 8K.
QUEUE_LENGTH = 3


@contextmanager
def _worker(threads: int = 1) -> Iterator[ThreadPoolExecutor]:
    """Threads that have stopped by the end of the block."""
    worker = ThreadPoolExecutor(max_workers=threads)
    try:
        yield worker
    finally:
        worker.shutdown(cancel_futures=True)


@contextmanager
def reading_ahead(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """Yield the same items, fetched early on another thread. An error arrives where its item would have."""
    source = iter(items)

    def fetch() -> Item | None:
        return next(source, None)

    def fetched() -> Iterator[Item]:
        while (item := queue.popleft().result()) is not None:
            queue.append(worker.submit(fetch))
            yield item

    with _worker() as worker:
        queue = deque(worker.submit(fetch) for _ in range(QUEUE_LENGTH))
        yield fetched()


def write_behind(items: Iterable[Item], write: Callable[[Item], None]) -> None:
    """Call `write` on each item in order, on another thread, while this one makes the next items."""
    queue: deque[Future[None]] = deque()

    def write_after(previous: Future[None] | None, item: Item) -> None:
        if previous:
            previous.result()  # Nothing is written after a failure, so the output never has a hole.
        write(item)

    with _worker() as worker:
        for item in items:
            queue.append(worker.submit(write_after, queue[-1] if queue else None, item))
            if len(queue) > QUEUE_LENGTH:
                queue.popleft().result()
        for pending in queue:
            pending.result()


def parallel_map(
    work: Callable[[Item], Result], items: Iterable[Item], most_threads: int = 8, items_per_thread: int = 4
) -> Iterator[Result]:
    """`map` on a thread for each core, in order. Few items are under way, so that memory stays flat.

    Args:
        most_threads: Decoding and filtering release the interpreter's lock, but more would queue for it.
    """
    # Once it has freed a block this big, glibc keeps each frame's memory for the next, where it would hand it
    # back and fault it in again. That saves a tenth of the time, and the block's pages are never touched.
    np.empty(30 << 20, np.uint8)
    threads, queue = min(os.cpu_count() or 1, most_threads), deque[Future[Result]]()
    with _worker(threads) as workers:
        for item in items:
            queue.append(workers.submit(work, item))
            if len(queue) == threads * items_per_thread:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()
