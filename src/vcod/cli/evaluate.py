"""`vcod eval`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text
from typer.core import TyperCommand

from vcod.cli.console import console, progress_bar
from vcod.cli.dataset import Unapproved, opened

if TYPE_CHECKING:
    from vcod.evaluation.results import Evaluation

_OUTPUTS = "Outputs"


class EvalCommand(TyperCommand):
    """Reads `--pred A B` as `--pred A --pred B`, and `--by` likewise: an option takes one value."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelt_out: list[str] = []
        option = ""
        for word in args:
            if word.startswith("-"):
                option = word.partition("=")[0]
            elif option in ("--pred", "--by") and spelt_out[-1] != option:
                spelt_out.append(option)
            spelt_out.append(word)
        return super().parse_args(ctx, spelt_out)


def evaluate(
    gt: Annotated[Path, typer.Option(metavar="DATASET", help="The ground truth, in any known layout.")],
    pred: Annotated[
        list[str],
        typer.Option(
            metavar="[NAME=]DIR...", help="A folder for each method. Repeat a NAME for several runs."
        ),
    ],
    protocol: Annotated[
        str, typer.Option(metavar="P", help="strict, moca-mask, cad, pysod or davis.")
    ] = "strict",
    by: Annotated[
        list[str] | None,
        typer.Option(metavar="ATTRIBUTE...", help="category, scene, motion, size, clip or your own."),
    ] = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME|all", help="By default test, else val, else all.")
    ] = None,
    attributes: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A row of attributes per clip.")
    ] = None,
    skip_first: Annotated[
        bool,
        typer.Option("--skip-first", help="Leave out each clip's first frame, where a method was prompted."),
    ] = False,
    boundaries: Annotated[bool, typer.Option("--jf", help="Measure J&F under any protocol.")] = False,
    values: Annotated[
        Literal["auto", "probability", "labels"], typer.Option(help="What the greys in predictions are.")
    ] = "auto",
    unapproved: Unapproved = False,
    json: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Every score.", rich_help_panel=_OUTPUTS)
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For a spreadsheet.", rich_help_panel=_OUTPUTS)
    ] = None,
    markdown: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tables.", rich_help_panel=_OUTPUTS)
    ] = None,
    latex: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The tables.", rich_help_panel=_OUTPUTS)
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A page of plots and frames.", rich_help_panel=_OUTPUTS)
    ] = None,
) -> None:
    """Score and compare methods against ground truth."""
    from vcod.api.evaluate import evaluate

    with progress_bar() as progress:
        evaluation = evaluate(
            opened(gt, unapproved),
            _methods(pred),
            protocol=protocol,
            by=by or (),
            split=split,
            attributes=attributes,
            skip_first=skip_first,
            boundaries=boundaries,
            values=values,
            json=json,
            csv=csv,
            markdown=markdown,
            latex=latex,
            report=report,
            progress=progress,
        )
    _print_tables(evaluation)
    if report:
        console.print(f"Report: {(report / 'index.html').absolute()}")


def _methods(arguments: list[str]) -> dict[str, list[Path]]:
    """The folders of each method's runs. A folder that exists, such as `lr=0.1`, is not split at `=`."""
    from vcod.api.evaluate import name_methods

    pairs = []
    for argument in arguments:
        name, equals, path = argument.partition("=")
        if not equals or Path(argument).is_dir():
            name, path = "", argument
        if not path:
            raise typer.BadParameter(f"{argument!r} names no folder", param_hint="--pred")
        pairs.append((name, Path(path).expanduser()))  # Shells leave the ~ in NAME=~/DIR alone.
    given = {name for name, _ in pairs}
    derived = iter(name_methods([folder for name, folder in pairs if not name]))
    methods: dict[str, list[Path]] = {}
    for name, folder in pairs:
        if not name and (name := next(derived)) in given:
            raise typer.BadParameter(
                f"{name!r} also names another method: add NAME= to {folder}", param_hint="--pred"
            )
        methods.setdefault(name, []).append(folder)
    return methods


def _print_tables(evaluation: "Evaluation") -> None:
    from vcod.reports.eval_tables import brief_tables

    # A number cut short to fit the window would be worse than a line that wraps.
    output = Console(width=10_000, markup=False, emoji=False, highlight=False)
    output.print(f"{evaluation.settings}.")
    for table in brief_tables(evaluation):
        columns = (
            Column(Text(heading), justify="left" if index < table.name_columns else "right")
            for index, heading in enumerate(table.header)
        )
        shown = Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 0, 0, 1))
        for section in table.sections:
            for row in section:
                shown.add_row(*(Text(cell.text, "bold" if cell.bold else "") for cell in row))
        output.print(f"\n{table.title}")
        output.print(shown)
