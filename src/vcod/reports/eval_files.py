"""An evaluation as JSON, CSV, Markdown and LaTeX. Each names its protocol, and names stay plain text."""

import json
import re
from collections.abc import Callable, Iterator, Mapping
from math import isnan
from pathlib import Path
from typing import NamedTuple, TypeAlias

from vcod.evaluation.results import Estimate, Evaluation
from vcod.files import replacing
from vcod.reports.eval_tables import Cell, Table, brief_tables
from vcod.reports.spreadsheet import write_csv

_Statistic: TypeAlias = tuple[str, str, str, Mapping[str, float]]
"""An attribute, a group, the statistic's name, and its values by measure."""

_LATEX_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {character: "{" + character + "}" for character in "[*"}  # They would be options of the `\\` before.
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "↓": r"$\downarrow$",
        "–": "--",
    }
)


def write_json(path: Path, evaluation: Evaluation) -> None:
    _write(path, json.dumps(evaluation.to_json(), indent=2, allow_nan=False))


def write_scores_csv(path: Path, evaluation: Evaluation) -> None:
    """A row for each statistic of each method and group, unrounded."""
    rows = (
        [evaluation.protocol.name, name, by, term, statistic, *map(values.get, evaluation.measures)]
        for name in evaluation.methods
        for by, term, statistic, values in _statistics(evaluation, name)
        if values
    )
    write_csv(path, ["protocol", "method", "by", "group", "statistic", *evaluation.measures], rows)


def write_frames_csv(path: Path, evaluation: Evaluation) -> None:
    columns = [evaluation.protocol.columns.index(measure) for measure in evaluation.measures]
    rows = (
        [evaluation.protocol.name, name, run, *row, *(None if isnan(x) else x for x in values.tolist())]
        for name, method in evaluation.methods.items()
        for run, sheet in enumerate(method.sheets, 1)
        for row, values in zip(sheet.rows, sheet.values()[:, columns], strict=True)
    )
    header = ["protocol", "method", "run", "clip", "frame", "object", "object_share", *evaluation.measures]
    write_csv(path, header, rows)


def write_markdown(path: Path, evaluation: Evaluation) -> None:
    tables = map(_markdown_table, brief_tables(evaluation))
    _write(path, "\n\n".join([f"{evaluation.settings}.", *tables]))


def write_latex(path: Path, evaluation: Evaluation) -> None:
    tables = (_latex_table(table, evaluation.settings) for table in brief_tables(evaluation))
    _write(path, "\n\n".join([r"% From vcod eval. Needs \usepackage{adjustbox,booktabs}.", *tables]))


class Format(NamedTuple):
    write: Callable[[Path, Evaluation], None]
    suffix: str
    opening: str
    """How every such file begins, by which an earlier result can be told from an input."""


FORMATS = {
    "json": Format(write_json, ".json", '{\n  "protocol": '),
    "csv": Format(write_scores_csv, ".csv", "protocol,method,"),
    "markdown": Format(write_markdown, ".md", "Protocol "),
    "latex": Format(write_latex, ".tex", "% From vcod eval."),
}


def _statistics(evaluation: Evaluation, name: str) -> Iterator[_Statistic]:
    def of(estimate: Estimate, by: str = "", term: str = "", prefix: str = "") -> Iterator[_Statistic]:
        yield by, term, f"{prefix}mean", estimate.mean
        for index, end in enumerate(("low", "high")):
            yield by, term, prefix + end, {key: span[index] for key, span in estimate.interval.items()}

    method = evaluation.methods[name]
    yield from of(Estimate(method.overall, method.interval))
    yield "", "", "spread", method.spread
    if method.difference:
        yield from of(method.difference, prefix="difference_")
    for attribute, groups in method.by.items():
        for term, estimate in groups.items():
            yield from of(estimate, attribute, term)


def _markdown_table(table: Table) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))

    def line(cells: list[Cell]) -> str:
        return (
            "| " + " | ".join(f"**{escaped(c.text)}**" if c.bold else escaped(c.text) for c in cells) + " |"
        )

    rule = "|" + ":--|" * table.name_columns + "--:|" * (len(table.header) - table.name_columns)
    body = (line(row) for section in table.sections for row in section)
    return "\n".join([f"### {escaped(table.title)}", "", line([*map(Cell, table.header)]), rule, *body])


def _latex_table(table: Table, protocol: str) -> str:
    def escaped(text: str) -> str:
        return " ".join(text.split()).translate(_LATEX_ESCAPES)

    def line(cells: list[Cell]) -> str:
        texts = [escaped(cell.text) for cell in cells]
        texts[table.name_columns :] = (
            re.sub(r"-(?=0\.)", "$-$", text) for text in texts[table.name_columns :]
        )
        marked = (
            rf"\textbf{{{text}}}" if cell.bold else text for cell, text in zip(cells, texts, strict=True)
        )
        return "    " + " & ".join(marked) + r" \\"

    columns = "l" * table.name_columns + "c" * (len(table.header) - table.name_columns)
    body = (text for section in table.sections for text in (r"    \midrule", *map(line, section)))
    return "\n".join(
        [
            r"\begin{table*}",
            r"  \centering",
            rf"  \caption{{{escaped(table.title)}. {escaped(protocol)}.}}",
            r"  \begin{adjustbox}{max width=\linewidth}",
            rf"  \begin{{tabular}}{{{columns}}}",
            r"    \toprule",
            line([*map(Cell, table.header)]),
            *body,
            r"    \bottomrule",
            r"  \end{tabular}",
            r"  \end{adjustbox}",
            r"\end{table*}",
        ]
    )


def _write(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text + "\n", encoding="utf-8", errors="replace")
