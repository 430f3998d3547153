"""`vcod train`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from vcod.cli.console import console, progress_bar


def train(
    datasets: Annotated[
        list[Path], Argument(metavar="DATASET...", help="Data sets with masks. Test splits are left out.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the weights and the run's state.")],
    preset: Annotated[str | None, Option(help="small (the default) or paper.")] = None,
    weights: Annotated[
        str | None, Option(help="Start from these: small, a weights file or a run's folder.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last finished epoch in DIR.")] = False,
    epochs: Annotated[int | None, Option(help="Passes over the examples.")] = None,
    most_examples: Annotated[
        int | None, Option(help="The most examples to make, at about 3.4 MB each.")
    ] = None,
    seed: Annotated[int | None, Option(help="Fixes the split, the examples and the first weights.")] = None,
    backbone: Annotated[
        str | None, Option(help="A folder or hub name to use instead of the preset's.")
    ] = None,
    device: Annotated[str, Option(help="auto, cpu, cuda, cuda:N or mps.")] = "auto",
    feature_cache: Annotated[
        Path | None, Option(metavar="DIR", help="Keep frozen features here for later runs.")
    ] = None,
) -> None:
    """Train OSCNet, from a pretrained backbone or from earlier weights."""
    from vcod.api.train import train

    settings = {"epochs": epochs, "most_examples": most_examples, "seed": seed}
    with progress_bar() as progress:
        result = train(
            datasets,
            out,
            preset=preset,
            weights=weights,
            backbone=backbone,
            resume=resume,
            device=device,
            feature_cache=feature_cache,
            progress=progress,
            **{name: value for name, value in settings.items() if value is not None},
        )
    console.print(f"Saved {result.weights}, with validation IoU {result.validation_iou:.3f}")
