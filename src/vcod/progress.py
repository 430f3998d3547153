"""How long jobs say where they are, without knowing who is listening."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[str, int, int | None], None]
"""Called with a task's name, the steps done, and the total if it is known."""


def silent(task: str, done: int, total: int | None) -> None:
    """The listener of a caller who did not ask for progress."""
