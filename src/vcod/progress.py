"""How long jobs say where they are, without knowing who is listening."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with a task's name, the steps done, and the total if it is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """The listener of a caller who did not ask for progress."""


def with_progress(items: Iterable[Item], task: str, total: int, progress: Progress) -> Iterator[Item]:
    progress(task, 0, total)
    for done, item in enumerate(items, start=1):
        progress(task, done, total)
        yield item
