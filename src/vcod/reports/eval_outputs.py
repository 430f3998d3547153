"""Where an evaluation may write."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path

from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.reports.eval_files import FORMATS

_REPORT_MARK = "<title>Scores on "


def check_outputs(outputs: Mapping[str, Path], report: PathLike | None, inputs: Iterable[Path]) -> None:
    """Refuse, before any work, to replace a file among the inputs unless it is an earlier result."""
    marks = [(path, FORMATS[kind].opening) for kind, path in outputs.items()]
    if report is not None:
        if Path(report).is_file():
            raise VcodError(f"{report} is a file, but the report needs a folder")
        page, assets = Path(report, "index.html"), Path(report, "evaluation")
        marks.append((page, _REPORT_MARK))
        if not (page.is_file() and _opens_with(page, _REPORT_MARK)):
            for path in filter(Path.exists, (page, *assets.glob("*"))):
                raise VcodError(
                    f"{path} is not from an earlier report, and would be overwritten: choose another folder"
                )
    roots = [path.resolve() for path in inputs]
    times_named = Counter(path.resolve() for path, _ in marks)
    for path, mark in marks:
        if path.is_dir():
            raise VcodError(f"{path} is a folder, but the scores need a file")
        if times_named[path.resolve()] > 1:
            raise VcodError(f"{path} is named for two outputs")
        is_input = path.is_file() and any(path.resolve().is_relative_to(root) for root in roots)
        if is_input and not _opens_with(path, mark):
            raise VcodError(f"{path} is among the inputs and would be overwritten: choose another place")


def _opens_with(path: Path, mark: str) -> bool:
    with path.open(encoding="utf-8", errors="replace") as file:
        return mark in file.read(400)
