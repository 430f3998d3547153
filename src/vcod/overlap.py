"""Runs reading and writing beside the main work, with a bounded number of frames in between."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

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


def in_order(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int, items_per_thread: int = 1
) -> Iterator[Result]:
    """`map` on several threads, for items that are too many or too large to be taken all at once."""
    queue: deque[Future[Result]] = deque()
    with _worker(threads) as workers:
        for item in items:
            queue.append(workers.submit(work, item))
            if len(queue) == threads * items_per_thread:
                yield queue.popleft().result()
        while queue:
            yield queue.popleft().result()


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], most_threads: int = 1024
) -> Iterator[Result]:
    """`map` on a thread for each core. An error or an interrupt cancels what has not started."""
    return in_order(work, items, min(os.cpu_count() or 1, most_threads), items_per_thread=4)
