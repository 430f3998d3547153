"""Messages and progress bars, all on standard error."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from vcod.progress import Progress

# Markup is off because file names such as `[bold].mp4` are text.
console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """Yield a listener that shows the latest task as a bar."""
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    with bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:

        def show(task: str, done: int, total: int | None) -> None:
            if display.tasks and display.tasks[0].description != task:
                display.remove_task(display.task_ids[0])
            if not display.tasks:
                display.add_task(task, total=total)
            display.update(display.task_ids[0], completed=done, total=total)

        yield show
