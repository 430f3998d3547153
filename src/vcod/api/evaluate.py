"""Scoring and comparing methods on a data set."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

from vcod.datasets import Dataset, open_dataset
from vcod.datasets.attributes import with_attributes
from vcod.errors import VcodError
from vcod.evaluation.groups import check_attribute, telling_attributes
from vcod.evaluation.locating import locate
from vcod.evaluation.measures import Measure
from vcod.evaluation.predictions import Run, Values
from vcod.evaluation.protocols import Protocol, get_protocol
from vcod.evaluation.results import Evaluation
from vcod.evaluation.scoring import score_runs
from vcod.evaluation.selection import Selection, select
from vcod.files import PathLike, absolute
from vcod.progress import Progress, silent
from vcod.reports.detect_files import ClipFiles
from vcod.reports.eval_files import FORMATS
from vcod.reports.eval_outputs import check_outputs

Predictions: TypeAlias = PathLike | Sequence[PathLike] | Mapping[str, PathLike | Sequence[PathLike]]
"""A folder, a folder for each method, or by each method's name its folder or the folders of its runs."""


def evaluate(
    gt: PathLike | Dataset,
    predictions: Predictions,
    *,
    protocol: str | Protocol = "strict",
    by: str | Sequence[str] = (),
    split: str | None = None,
    attributes: PathLike | None = None,
    skip_first: bool = False,
    boundaries: bool = False,
    measures: Sequence[Measure] = (),
    values: Values = "auto",
    json: PathLike | None = None,
    csv: PathLike | None = None,
    markdown: PathLike | None = None,
    latex: PathLike | None = None,
    report: PathLike | None = None,
    progress: Progress = silent,
) -> Evaluation:
    """Score folders of predictions against a data set, and write whichever outputs are named.

    Args:
        by: `size`, `clip`, or attributes of clips such as `category`, `scene` and `motion`.
        split: The split to score, or `all`. By default `test`, else `val`, else all.
        attributes: A CSV file with a row of attributes for each clip.
        skip_first: Leave out each clip's first labelled frame, on which a method was prompted.
        boundaries: Measure J&F, whatever the protocol.
        measures: Your own, to add to ours.
        values: Whether the greys in prediction files are probabilities or object numbers.
        report: The folder for the HTML report.
    """
    rules = get_protocol(protocol, measures)
    rules = replace(
        rules, skip_first=max(rules.skip_first, int(skip_first)), boundaries=rules.boundaries or boundaries
    )
    folders = _folders_by_method(predictions)
    dataset = gt if isinstance(gt, Dataset) else open_dataset(gt)
    if attributes is not None:
        dataset = with_attributes(dataset, Path(attributes))
    selection = select(dataset, rules, split)
    groupings = [by] if isinstance(by, str) else list(by)
    for attribute in groupings:
        check_attribute(attribute, selection)

    asked = {"json": json, "csv": csv, "markdown": markdown, "latex": latex}
    outputs = {kind: Path(path) for kind, path in asked.items() if path is not None}
    inputs = [dataset.root, *(folder for runs in folders.values() for folder in runs)]
    check_outputs(outputs, report, [*inputs, Path(attributes)] if attributes else inputs)

    runs = {
        method: [_open_run(root, selection, values) for root in roots] for method, roots in folders.items()
    }
    scored = iter(score_runs(selection, [run for each in runs.values() for run in each], rules, progress))
    sheets = {method: [next(scored) for _ in each] for method, each in runs.items()}
    evaluation = Evaluation.of(selection, rules, runs, sheets, groupings)

    for kind, path in outputs.items():
        FORMATS[kind].write(path, evaluation)
    if report is not None:
        progress("Writing the report", 0, None)
        from vcod.reports.eval_page import write_report  # Matplotlib loads slower than most sets score.

        shown = list(dict.fromkeys([*groupings, *telling_attributes(selection)]))
        write_report(Path(report), Evaluation.of(selection, rules, runs, sheets, shown))
    return evaluation


def name_methods(folders: Sequence[Path]) -> list[str]:
    """Each folder's own name, with parent folders added where names would collide."""
    paths = [absolute(folder) for folder in folders]
    if repeated := [path for path, count in Counter(paths).items() if count > 1]:
        raise VcodError(f"{repeated[0]} is given twice")

    def name(path: Path) -> str:
        ends = (path.parts[-length:] for length in range(1, len(path.parts) + 1))
        return "/".join(next(e for e in ends if sum(other.parts[-len(e) :] == e for other in paths) == 1))

    return [name(path) for path in paths]


def _folders_by_method(predictions: Predictions) -> dict[str, list[Path]]:
    def listed(folders: PathLike | Sequence[PathLike]) -> list[Path]:
        return [Path(folders)] if isinstance(folders, str | os.PathLike) else [*map(Path, folders)]

    if isinstance(predictions, Mapping):
        methods = {name: listed(runs) for name, runs in predictions.items()}
    else:
        folders = listed(predictions)
        methods = {name: [folder] for name, folder in zip(name_methods(folders), folders, strict=True)}
    if not methods or not all(methods.values()):
        raise VcodError(f"each method needs a folder of predictions, but got {predictions!r}")
    return methods


def _open_run(root: Path, selection: Selection, values: Values) -> Run:
    for files in (ClipFiles(root, clip.name) for clip in selection.clips):
        if files.is_unfinished:
            raise VcodError(f"{files.masks} is unfinished: run the command that was writing it again")
    return Run(root, locate(root, selection.clips, selection.frames), values)
