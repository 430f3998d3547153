"""Clip attributes from a CSV file, as a spreadsheet saves it."""

import csv
import io
import logging
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from vcod.datasets.conventions import split_named
from vcod.datasets.model import VOCABULARIES, Clip, Dataset
from vcod.datasets.pairing import loose_name
from vcod.datasets.text import parsing, read_text
from vcod.errors import VcodError

logger = logging.getLogger(__name__)

ATTRIBUTES_FILE = "attributes.csv"
"""Read without being asked for, from a data set's top folder."""

_COLUMN_ALIASES = {
    "clip name": "clip",
    "motion pattern": "motion",
    "source video": "source",
    "scenario": "scene",
}
_TERM_ALIASES = {
    "scene": {"art": "artificial"},
    "motion": {f"{term} motion": term for term in VOCABULARIES["motion"]},
}


def with_attributes(dataset: Dataset, path: Path) -> Dataset:
    """Add a table's values to the clips that it names. A blank cell changes nothing.

    Rows that also name a `frame` give single stills a split, and so divide their set.
    """
    clips = _Names([clip.name for clip in dataset.clips])
    values: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    unknown, rows = [], list(_rows(path))
    for line, row in rows:
        name, frame = row.pop("clip", ""), row.pop("frame", "")
        if not name:
            raise VcodError(f"{path}, line {line}: the row names no clip")
        if not (clip := clips.find(name)):
            unknown.append(name)
            continue
        for column, cell in row.items():
            term = _term(column, cell)
            if (earlier := values[clip, frame if column == "split" else ""].setdefault(column, term)) != term:
                raise VcodError(
                    f"{path}, line {line}: the {column} of {clip} is {term!r}, but {earlier!r} above"
                )
    if unknown and len(unknown) == len(rows):
        raise VcodError(
            f"{path}: it names no clip of {dataset.root}, whose first is {dataset.clips[0].name!r}"
        )
    if unknown:
        logger.warning(
            "%s: the data set has no clip named %s", path, ", ".join(map(repr, dict.fromkeys(unknown)))
        )
    splits: dict[str, dict[str, str]] = defaultdict(dict)
    for (clip, frame), cells in values.items():
        if frame:
            splits[clip][frame] = cells["split"]
    updated = (replace(c, attributes={**c.attributes, **values.get((c.name, ""), {})}) for c in dataset.clips)
    with parsing(path):
        return replace(dataset, clips=tuple(part for c in updated for part in divide(c, splits[c.name])))


def with_usual_terms(clip: Clip) -> Clip:
    """Spell the terms from an annotation file as a table's are. A category is a class name, and stays."""
    terms = {name: _term(name, cell) for name, cell in clip.attributes.items() if name != "category"}
    return replace(clip, attributes={**clip.attributes, **terms})


def divide(clip: Clip, splits: Mapping[str, str]) -> Iterator[Clip]:
    """A clip for each split that its frames, by name, are in. With several, the split joins the name."""
    names = _Names([frame.name for frame in clip.frames]) if splits else _Names([])
    if stranger := next((name for name in splits if not names.find(name)), None):
        raise VcodError(f"a split is given for frame {stranger!r}, which {clip.name} does not have")
    known = {names.find(name): split for name, split in splits.items()}
    parts = defaultdict(list)
    for frame in clip.frames:
        parts[known.get(frame.name, clip.split)].append(frame)
    if not parts:
        yield clip
    for split, frames in parts.items():
        name = f"{clip.name}_{split}" if split and len(parts) > 1 else clip.name
        attributes = {**clip.attributes, "split": split} if split else clip.attributes
        yield replace(clip, name=name, frames=tuple(frames), attributes=attributes)


class _Names:
    """Finds a name that a spreadsheet has capitalised or stripped of leading zeros, if only one fits."""

    def __init__(self, names: list[str]) -> None:
        self._exact = set(names)
        self._loose = defaultdict(list)
        for name in names:
            self._loose[loose_name(_plain(name))].append(name)

    def find(self, name: str) -> str | None:
        fits = [name] if name in self._exact else self._loose[loose_name(_plain(name))]
        return fits[0] if len(fits) == 1 else None


def _rows(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    """Line numbers and filled cells, for the rows below the header."""
    text = read_text(path)
    with parsing(path, csv.Error):
        for delimiter in ",;\t|":
            reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
            headers = ([_column(cell) for cell in row] for row in reader)
            if header := next((row for row in headers if "clip" in row and sum(map(bool, row)) > 1), None):
                break
        else:
            raise ValueError("no header row has a `clip` column and another, such as `scene`")
        if twice := next((name for name, count in Counter(header).items() if name and count > 1), None):
            raise ValueError(f"two columns are named {twice!r}")
        for row in reader:
            cells = [re.sub(r"^'(?=[=+@-])", "", cell.strip()) for cell in row]
            if any(cells[len(header) :]):
                raise ValueError(f"line {reader.line_num} has more cells than the header")
            filled = {name: cell for name, cell in zip(header, cells, strict=False) if name and cell}
            if filled and [_column(cell) for cell in row] != header:
                yield reader.line_num, filled


def _plain(text: str) -> str:
    written = text.encode(errors="replace").decode()  # As a table has a file's name that is not UTF-8.
    return " ".join(unicodedata.normalize("NFKC", written).lower().split())


def _column(cell: str) -> str:
    name = _plain(cell)
    return _COLUMN_ALIASES.get(name.replace("_", " "), name)


def _term(column: str, cell: str) -> str:
    """In a column with a vocabulary, `Jungle` and `jungle` are one term."""
    if column not in VOCABULARIES:
        return " ".join(cell.split())
    term = _plain(cell).removesuffix(".")
    return split_named(term) or term if column == "split" else _TERM_ALIASES.get(column, {}).get(term, term)
