"""`vcod annotate`."""

import os
import threading
from pathlib import Path
from typing import Annotated

import typer

from vcod.cli.console import progress_bar
from vcod.cli.detect import parse_fps


def annotate(
    project: Annotated[
        Path,
        typer.Argument(metavar="PROJECT", help="The project's folder. A new or empty one becomes a project."),
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[INPUT]...", help="Videos, folders, data sets or results of detect to add."),
    ] = None,
    fps: Annotated[str, typer.Option(metavar="N|all", help="Frames to take per second of video.")] = "6",
    stills: Annotated[bool, typer.Option("--stills", help="A folder's images are unrelated.")] = False,
    cut: Annotated[bool, typer.Option(help="Start a new clip at each scene cut.")] = True,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="0.0.0.0 lets a team in, with a token in the printed address."),
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(metavar="N", min=0, max=65535, help="By default 8765, or the next that is free."),
    ] = None,
    allow_host: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Another name by which browsers reach this machine."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the studio in a browser.")] = True,
    weights: Annotated[str, typer.Option(metavar="W", help="The detector that proposes objects.")] = "small",
    device: Annotated[str, typer.Option(metavar="D", help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    """Create or open a labelling project, and serve the studio until Ctrl-C."""
    rate = parse_fps(fps)
    from vcod.studio.server import annotate

    with progress_bar() as progress:
        studio = annotate(
            project,
            inputs or (),
            fps=None if rate == "all" else rate,
            stills=stills,
            cut=cut,
            browser=browser,
            progress=progress,
            host=host,
            port=port,
            allowed_hosts=allow_host or (),
            weights=weights,
            device=device,
        )
    with studio:
        studio.wait()
    status = 1 if studio.failures else 0
    if threading.active_count() > 1:
        # The project is closed, but Python would wait for a model that is still downloading or compiling.
        os._exit(status)
    raise typer.Exit(status)
