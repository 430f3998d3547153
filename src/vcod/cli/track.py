"""`vcod track`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vcod.cli.console import progress_bar
from vcod.cli.detect import conclude, parse_fps

if TYPE_CHECKING:
    from vcod.tracking.marks import Mark

_FORMS = {"mask": "[ID:]F=FILE", "box": "[ID:]F=x,y,w,h", "point": "[ID:]F=x,y[,neg]"}


def track(
    clip: Annotated[
        Path, typer.Argument(metavar="INPUT", readable=False, help="A video or a folder of frames.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")],
    mask: Annotated[
        list[str] | None, typer.Option(metavar=_FORMS["mask"], help="The mask of object ID on frame F.")
    ] = None,
    box: Annotated[
        list[str] | None, typer.Option(metavar=_FORMS["box"], help="A tight box around it.")
    ] = None,
    point: Annotated[
        list[str] | None, typer.Option(metavar=_FORMS["point"], help="A point on it, or with neg, off it.")
    ] = None,
    fps: Annotated[str, typer.Option(metavar="N|all", help="Frames to follow per second of video.")] = "6",
    tracker: Annotated[
        str, typer.Option(metavar="M", help="SAM 2.1 tiny, small, base-plus or large, or a folder.")
    ] = "tiny",
    size: Annotated[int, typer.Option(metavar="PIXELS", help="The side of the model's window.")] = 448,
    device: Annotated[str, typer.Option(metavar="D", help="auto, cpu, cuda or mps.")] = "auto",
) -> None:
    """Follow marked objects forwards and backwards, and write masks, an overlay video and a report.

    Repeat --mask, --box and --point at will. ID defaults to 1.
    F counts a video's frames from 0, and in a folder is the number in the file's name.
    """
    rate = parse_fps(fps)
    given = {"mask": mask, "box": box, "point": point}
    marks = [parse_mark(kind, text) for kind, texts in given.items() for text in texts or ()]
    from vcod.api.track import track

    with progress_bar() as progress:
        results = track(
            clip, out, marks, fps=rate, tracker=tracker, size=size, device=device, progress=progress
        )
    conclude(results)


def parse_mark(kind: str, text: str) -> "Mark":
    from vcod.tracking.marks import Mark

    if match := re.fullmatch(r"\s*(?:(\d{1,18}):)?(\d{1,18})=(.+)", text, re.DOTALL):
        object_id, frame, value = match.groups()
        if fields := _fields(kind, value):
            return Mark(int(frame), id=None if object_id is None else int(object_id), **fields)
    raise typer.BadParameter(f"{text!r} is not {_FORMS[kind]}", param_hint=f"--{kind}")


def _fields(kind: str, value: str) -> dict[str, Any] | None:
    if kind == "mask":
        return {"mask": Path(value).expanduser()}  # After `=`, a shell leaves `~` as it is.
    parts = [part.strip() for part in value.split(",")]
    negative = kind == "point" and parts[-1].lower() == "neg"
    try:
        numbers = tuple(map(float, parts[:-1] if negative else parts))
    except ValueError:
        return None
    return {kind: numbers, "negative": negative} if len(numbers) == (4 if kind == "box" else 2) else None
