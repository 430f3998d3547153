"""Reading the text files that describe a data set."""

import reprlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from vcod.errors import VcodError

_MAX_CAUSE_CHARACTERS = 400
_BRIEF = reprlib.Repr()
_BRIEF.maxlevel, _BRIEF.maxstring = 1, 60  # In full, a few lines of YAML aliases print as gigabytes.


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise VcodError(f"{path}: not UTF-8 text (byte {error.start}); save it again as UTF-8") from error
    except OSError as error:
        raise VcodError(f"{path}: {error.strerror}") from error


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@contextmanager
def parsing(where: object, *errors: type[Exception]) -> Iterator[None]:
    """Turn a failure to parse, or to use what was parsed, into one line that says where it happened."""
    expected: tuple[type[Exception], ...] = (VcodError, ValueError, KeyError, RecursionError, *errors)
    try:
        yield
    except expected as error:
        cause = " ".join(_cause(error).removeprefix(f"{where}: ").split())
        if len(cause) > _MAX_CAUSE_CHARACTERS:
            cause = f"{cause[: _MAX_CAUSE_CHARACTERS // 2]}…{cause[-_MAX_CAUSE_CHARACTERS // 2 :]}"
        raise VcodError(f"{where}: {cause}") from error


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors(include_url=False)[0]
        field = ".".join(map(str, first["loc"]))
        value = f" (found {_BRIEF.repr(first['input'])})" if field and first["type"] != "missing" else ""
        return f"{field + ': ' if field else ''}{first['msg'].removeprefix('Value error, ')}{value}"
    if isinstance(error, RecursionError):
        return "its contents are nested too deeply"
    return f"{error} is missing" if isinstance(error, KeyError) else str(error)
