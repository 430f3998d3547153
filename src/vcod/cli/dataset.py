"""`vcod dataset check`, `stats`, `split` and `convert`."""

import csv
import sys
from collections import Counter, defaultdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from vcod.cli.console import console, progress_bar

if TYPE_CHECKING:
    from vcod.datasets import Dataset

dataset = typer.Typer(no_args_is_help=True, help="Check, describe, split and convert data sets.")

_Dataset = Annotated[Path, typer.Argument(metavar="DATASET", help="A folder in any known layout.")]
_Attributes = Annotated[
    Path | None, typer.Option(metavar="CSV", help="A row per clip: category, scene, motion, split, source.")
]
Unapproved = Annotated[
    bool, typer.Option("--unapproved", help="Of a labelling project, also use masks that await review.")
]
_EXAMPLES = 5


def opened(path: Path, unapproved: bool) -> "Dataset":
    from vcod.datasets import open_dataset

    return open_dataset(path, unapproved=unapproved)


@dataset.command()
def check(
    path: _Dataset,
    attributes: _Attributes = None,
    everything: Annotated[
        bool, typer.Option("--all", help="List every warning, not five of each kind.")
    ] = False,
    unapproved: Unapproved = False,
) -> None:
    """Find broken files, odd masks and leaks between splits. Exits with 1 if there are errors."""
    from vcod.api.dataset import check_dataset

    with progress_bar() as progress:
        result = check_dataset(opened(path, unapproved), attributes=attributes, progress=progress)
    groups = defaultdict(list)
    for finding in sorted(result.findings, key=lambda finding: not finding.is_error):
        groups[finding.is_error, finding.kind].append(finding)
    for (is_error, kind), findings in groups.items():
        print(f"{'error' if is_error else 'warning'}: {kind.value} ({len(findings)})")
        shown = findings if is_error or everything else findings[:_EXAMPLES]
        for finding in shown:
            print(f"  {finding.where}{': ' if finding.detail else ''}{finding.detail}")
        if len(shown) < len(findings):
            print(f"  and {len(findings) - len(shown)} more, which --all lists")
    clips, errors = result.dataset.clips, len(result.errors)
    frames = sum(len(clip.frames) for clip in clips)
    print(
        f"clips: {len(clips)}, frames: {frames}, errors: {errors}, warnings: {len(result.findings) - errors}"
    )
    raise typer.Exit(1 if errors else 0)


@dataset.command()
def stats(
    path: _Dataset,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="By default, NAME-stats.")] = None,
    attributes: _Attributes = None,
    unapproved: Unapproved = False,
) -> None:
    """Write a report of what a data set holds, and of how it covers MSVCOD's collection rules."""
    from vcod.api.dataset import describe_dataset
    from vcod.datasets.coverage import coverage

    with progress_bar() as progress:
        report = describe_dataset(opened(path, unapproved), out, attributes=attributes, progress=progress)
    print(f"clips: {len(report.statistics.clips)}, annotated frames: {report.statistics.annotated_frames}")
    for rule in coverage(report.statistics):
        print(f"{rule.name} {rule.requirement}: {rule.verdict}. {rule.evidence}")
    console.print(f"Report: {report.page.absolute()}")


@dataset.command()
def split(
    path: _Dataset,
    out: Annotated[
        Path | None, typer.Option(metavar="CSV", help="A new file. By default, standard output.")
    ] = None,
    test_fraction: Annotated[
        float, typer.Option(help="The share of clips, or of stills, to test on.")
    ] = 0.25,
    seed: Annotated[int, typer.Option(help="The same seed gives the same split.")] = 0,
    attributes: _Attributes = None,
    unapproved: Unapproved = False,
) -> None:
    """Assign clips to train and test, as a table that --attributes reads. No file is moved."""
    from vcod.api.dataset import split_dataset
    from vcod.reports.spreadsheet import as_text

    with progress_bar() as progress:
        result = split_dataset(
            opened(path, unapproved),
            out,
            test_fraction=test_fraction,
            seed=seed,
            attributes=attributes,
            progress=progress,
        )
    if out is None:
        header, rows = result.table()
        csv.writer(sys.stdout, lineterminator="\n").writerows(map(as_text, row) for row in (header, *rows))
    sides = Counter(assignment.split for assignment in result.assignments)
    console.print(f"{sides['train']} train, {sides['test']} test ({sides['test'] / sides.total():.0%})")


@dataset.command()
def convert(
    path: _Dataset,
    to: Annotated[
        Literal["msvcod", "moca-mask", "davis", "coco", "ytvis", "yolo", "mots", "cvat"],
        typer.Option(case_sensitive=False, help="The format to write."),
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    attributes: _Attributes = None,
    unapproved: Unapproved = False,
) -> None:
    """Copy a data set into another format, and say what that format dropped."""
    from vcod.api.dataset import convert_dataset

    with progress_bar() as progress:
        conversion = convert_dataset(
            opened(path, unapproved), to, out, attributes=attributes, progress=progress
        )
    console.print(
        f"Wrote {conversion.folder.absolute()}{'' if conversion.dropped else ', with nothing dropped'}"
    )
