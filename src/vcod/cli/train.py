"""`vcod train`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from vcod.cli.console import console, progress_bar
from vcod.cli.dataset import Unapproved
from vcod.words import counted

if TYPE_CHECKING:
    from vcod.api.train import TrainingResult


def train(
    datasets: Annotated[
        list[Path],
        Argument(metavar="DATASET...", help="Data sets or labelling projects. Test splits are left out."),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for the weights and the run's state.")],
    preset: Annotated[str | None, Option(help="small (the default), base or paper.")] = None,
    weights: Annotated[
        str | None, Option(help="Fine-tune these: small, base, a weights file or a run's folder.")
    ] = None,
    resume: Annotated[bool, Option("--resume", help="Go on from the last saved state in DIR.")] = False,
    unapproved: Unapproved = False,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Settings in TOML. Options override them.")
    ] = None,
    epochs: Annotated[float | None, Option(help="Passes over the examples.")] = None,
    steps: Annotated[int | None, Option(help="Updates in all, instead of --epochs.")] = None,
    batch_size: Annotated[int | None, Option(help="Examples in an update, over all processes.")] = None,
    accumulation: Annotated[
        int | None, Option(help="Take each batch in this many pieces, to save memory.")
    ] = None,
    most_examples: Annotated[
        int | None, Option(help="The most examples to make, at about 3 MB each for small.")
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
    """Train OSCNet from a pretrained backbone, or fine-tune it on your own data."""
    from vcod.api.train import train

    settings = {
        "epochs": epochs,
        "steps": steps,
        "batch_size": batch_size,
        "accumulation": accumulation,
        "most_examples": most_examples,
        "seed": seed,
    }
    with _explaining_interrupt(), progress_bar() as progress:
        result = train(
            datasets,
            out,
            preset=preset,
            weights=weights,
            config=config,
            backbone=backbone,
            resume=resume,
            unapproved=unapproved,
            device=device,
            feature_cache=feature_cache,
            progress=progress,
            **{name: value for name, value in settings.items() if value is not None},
        )
    if result.history:  # Else another process reports.
        _report(result, out)


@contextmanager
def _explaining_interrupt() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        console.print("Stopped. To go on from the last saved state, add --resume to the same command.")
        raise Exit(130) from None


def _report(result: "TrainingResult", out: Path) -> None:
    console.print(f"Saved {result.weights}, with validation IoU {result.validation_iou:.3f}")
    if not result.saved_step:
        console.print("They are the starting weights, which no step bettered. More labelled clips may help.")
        return
    if scores := result.comparison:
        console.print(
            f"On {counted(scores.frames, 'held-out frame')}, "
            f"IoU was {scores.before:.3f} before and is {scores.after:.3f} after"
        )
    console.print(f"To use them, give `vcod detect`, `annotate` or `export` the option --weights {out}")
