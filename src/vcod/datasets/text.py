"""Reading the text files that describe a data set."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from pydantic import ValidationError

from vcod.errors import VcodError


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise VcodError(f"{path}: not UTF-8 text (byte {error.start}); save it again as UTF-8") from error


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


@contextmanager
def parsing(where: object, *errors: type[Exception]) -> Iterator[None]:
    """Turn a failure to parse into one line that says where it happened."""
    expected: tuple[type[Exception], ...] = (ValueError, *errors)
    try:
        yield
    except ValidationError as error:
        first = error.errors()[0]
        field = ".".join(map(str, first["loc"]))
        value = f" (found {first['input']!r:.60})" if field and first["type"] != "missing" else ""
        raise VcodError(f"{where}: {field + ': ' if field else ''}{first['msg']}{value}") from error
    except KeyError as error:
        raise VcodError(f"{where}: {error} is missing") from error
    except expected as error:
        raise VcodError(f"{where}: {error}") from error
