"""`vcod simulate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from vcod.cli.console import console, progress_bar


def simulate(
    dataset: Annotated[Path, Argument(metavar="DATASET", help="Clips with images and masks.")],
    json: Annotated[Path | None, Option(metavar="FILE", help="Every figure.")] = None,
    out: Annotated[Path | None, Option(metavar="DIR", help="The final masks, and a plot.")] = None,
    schedule: Annotated[
        list[str] | None, Option(metavar="NAME", help="paper, guided or even. Repeat it. By default, all.")
    ] = None,
    budget: Annotated[
        bool, Option(help="Give guided two thirds of the paper's masks, or let each clip stop by itself.")
    ] = True,
    device: Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
) -> None:
    """Run the labelling pipeline with ground truth standing in for the person."""
    from vcod.api.simulate import SCHEDULES, simulate

    with progress_bar() as progress:
        result = simulate(
            dataset,
            json=json,
            out=out,
            schedules=schedule or SCHEDULES,
            budget=budget,
            device=device,
            progress=progress,
        )
    print(f"{'schedule':<8}  {'drawn':>7}  {'frames':>7}  {'IoU':>5}  {'preselected':>11}")
    for name, found in result.schedules.items():
        print(
            f"{name:<8}  {found.drawn:>7}  {found.frames:>7}  {found.iou:.3f}  {found.preselected_iou:>11.3f}"
        )
    if result.plot:
        console.print(f"Plot: {result.plot.absolute()}")
    raise Exit(1 if result.failures else 0)
