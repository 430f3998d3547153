"""`vcod demo`."""

from pathlib import Path
from typing import Annotated

import typer

from vcod.cli.console import progress_bar
from vcod.cli.detect import conclude


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the clip and its results.")] = Path(
        "vcod-demo"
    ),
) -> None:
    """Make a clip with a hidden lizard, find it, and say where the report is."""
    from vcod.api.demo import demo

    with progress_bar() as progress:
        results = demo(out, progress=progress)
    conclude(results)
