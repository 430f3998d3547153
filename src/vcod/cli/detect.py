"""`vcod detect`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer.core import TyperCommand

from vcod.cli.console import console, progress_bar
from vcod.words import counted

if TYPE_CHECKING:
    from vcod.pipeline.batch import Results


_ADDRESS = re.compile(r"auto|local|(ray://)?[^/\\]+:\d+")


class DetectCommand(TyperCommand):
    """`--ray` takes the next word only if that looks like an address, so that an input may follow it."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out = [
            "--ray=" if word == "--ray" and not _ADDRESS.fullmatch(following) else word
            for word, following in pairwise([*args, ""])
        ]
        return super().parse_args(ctx, spelt_out)


def detect(
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", readable=False, help="Videos, images, folders or data sets."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    mode: Annotated[
        Literal["best", "fast", "pairs"],
        typer.Option(
            help="best follows objects through the clip; fast goes frame by frame; pairs is the bare network."
        ),
    ] = "best",
    fps: Annotated[str, typer.Option(metavar="N|all", help="Frames to examine per second of video.")] = "6",
    stills: Annotated[bool, typer.Option("--stills", help="A folder's images are unrelated.")] = False,
    weights: Annotated[
        str, typer.Option(metavar="W", help="Shipped weights, or a path to your own.")
    ] = "small",
    backbone: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder with the backbone, instead of the hub's.")
    ] = None,
    tracker: Annotated[
        str, typer.Option(metavar="M", help="For best: tiny, small, large or a SAM 2.1 folder.")
    ] = "small",
    device: Annotated[str, typer.Option(metavar="D", help="auto, cpu, cuda or mps.")] = "auto",
    exact: Annotated[
        bool, typer.Option("--exact", help="Run the detector in float32 on all of every frame.")
    ] = False,
    threshold: Annotated[
        float, typer.Option(metavar="P", help="The probability from which a pixel is part of an object.")
    ] = 0.5,
    ignore: Annotated[
        list[str] | None, typer.Option(metavar="X,Y,W,H", help="A region in pixels to leave out. Repeatable.")
    ] = None,
    events_only: Annotated[
        bool, typer.Option("--events-only", help="Write no PNGs and no overlay videos.")
    ] = False,
    ray: Annotated[
        str | None, typer.Option(metavar="[ADDRESS]", help="Spread the clips over a Ray cluster.")
    ] = None,
) -> None:
    """Find camouflaged objects, and write masks, overlay videos and a report."""
    rate = parse_fps(fps)
    regions = [_region(text) for text in ignore or ()]
    from vcod.api.detect import detect

    with _stopping_cleanly(), progress_bar() as progress:
        results = detect(
            inputs,
            out,
            mode=mode,
            fps=rate,
            stills=stills,
            weights=weights,
            backbone=backbone,
            tracker=tracker,
            device=device,
            exact=exact,
            threshold=threshold,
            ignore=regions,
            events_only=events_only,
            ray=ray or ray is not None,
            progress=progress,
        )
    conclude(results)


@contextmanager
def _stopping_cleanly() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        console.print("Stopped. Finished work is kept, and the same command goes on from here.")
        raise typer.Exit(130) from None


def conclude(results: "Results") -> None:
    """Say what was found and where the report is, and fail unless every input was read in full."""
    if clips := results.clips:
        events = counted(sum(len(clip.events) for clip in clips), "event")
        with_events = sum(bool(clip.events) for clip in clips)
        frames = counted(sum(clip.frames for clip in clips), "frame")
        console.print(f"Found {events} in {with_events} of {counted(len(clips), 'clip')} ({frames}).")
    if skipped := sum(len(group.names) for group in results.skipped):
        console.print(f"Skipped {counted(skipped, 'other file')}, which the report names.")
    console.print(f"Report: {results.report.absolute()}")
    if not results.is_complete:
        flawed = counted(len(results.failures) + sum(bool(clip.losses) for clip in clips), "file")
        console.print(f"{flawed} could not be processed in full.", style="red")
        raise typer.Exit(1)


def parse_fps(text: str) -> float | Literal["all"]:
    try:
        return "all" if text == "all" else float(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is neither a number nor 'all'", param_hint="--fps") from None


def _region(text: str) -> tuple[int, int, int, int]:
    try:
        x, y, width, height = map(int, text.split(","))
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not X,Y,W,H in whole pixels", param_hint="--ignore") from None
    return x, y, width, height
