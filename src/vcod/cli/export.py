"""`vcod export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from vcod.cli.console import console, progress_bar


def export(
    out: Annotated[Path, Option(metavar="FILE.onnx", help="The file to write.")],
    weights: Annotated[
        str, Option(metavar="W", help="small, base, a weights file or a run's folder.")
    ] = "small",
    backbone: Annotated[
        str | None, Option(help="A folder or hub name to use instead of the weights' own.")
    ] = None,
) -> None:
    """Write a trained model as ONNX, for use without vcod."""
    from vcod.api.export import export

    with progress_bar() as progress:
        exported = export(out, weights=weights, backbone=backbone, progress=progress)
    console.print(f"Wrote {exported.model} ({exported.model.stat().st_size / 1e6:.0f} MB)")
    console.print(f"Its input `frame` takes an RGB picture. For video, use {exported.script.name} beside it.")
    console.print(exported.licence)
