"""CSV files that are safe to open in a spreadsheet."""

import csv
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path

from vcod.files import replacing


def as_text(cell: object) -> object:
    """Put an apostrophe before a string that a spreadsheet would run as a formula. Numbers stay numbers."""
    if isinstance(cell, str) and (cell.lstrip().startswith(tuple("=+-@")) or cell.startswith(("\t", "\r"))):
        return f"'{cell}"
    return cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table whole or not at all. `None` is an empty cell."""
    # Without the byte order mark, Excel reads accents and CJK in a legacy code page.
    with (
        replacing(path) as partial,
        partial.open("w", encoding="utf-8-sig", errors="replace", newline="") as file,
    ):
        csv.writer(file).writerows(map(as_text, row) for row in chain([header], rows))
