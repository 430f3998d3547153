"""The `vcod` command. Its subcommands import their work when they run, so that `--help` is quick."""

import io
import logging
import sys

import typer

from vcod.cli.annotate import annotate
from vcod.cli.console import console
from vcod.cli.dataset import dataset
from vcod.cli.demo import demo
from vcod.cli.detect import DetectCommand, detect
from vcod.cli.evaluate import EvalCommand, evaluate
from vcod.cli.export import export
from vcod.cli.simulate import simulate
from vcod.cli.track import track
from vcod.cli.train import train
from vcod.errors import VcodError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(demo)
app.command(cls=DetectCommand)(detect)
app.command()(track)
app.command()(annotate)
app.command()(simulate)
app.command()(train)
app.command()(export)
app.add_typer(dataset, name="dataset")
app.command("eval", cls=EvalCommand)(evaluate)


@app.callback()
def overview() -> None:
    """Find, label and benchmark camouflaged objects in video."""


class _ConsoleHandler(logging.Handler):
    """Prints above the progress bar instead of through it."""

    def emit(self, record: logging.LogRecord) -> None:
        is_warning = record.levelno >= logging.WARNING
        prefix = f"{record.levelname.lower()}: " if is_warning else ""
        console.print(prefix + record.getMessage(), style="yellow" if is_warning else None)


def main() -> None:
    """Run a command, and turn the errors that users can act on into one line."""
    # On Windows, output that goes to a file has a code page that lacks most letters.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger = logging.getLogger("vcod")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ConsoleHandler()]
    try:
        app()
    except (VcodError, OSError) as error:
        console.print(f"error: {error}", style="red")
        sys.exit(1)
