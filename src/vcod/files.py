"""Where files go, and how they get there whole."""

import errno
import hashlib
import os
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_cache_path

from vcod.errors import VcodError

PathLike: TypeAlias = str | os.PathLike[str]


def absolute(path: PathLike) -> Path:
    """Without `.` and `..`, yet a link keeps the name that the user gave it."""
    return Path(os.path.abspath(path))  # noqa: PTH100


def cache_folder() -> Path:
    """The folder for what can be made again, such as compiled models. `VCOD_CACHE` moves it."""
    return Path(os.environ.get("VCOD_CACHE") or user_cache_path("vcod"))


def stamps_of(paths: Iterable[Path]) -> list[tuple[str, int, int, int]]:
    """What changes when any of these files does, even if its date is then set back."""
    present = ((path, path.stat()) for path in paths if path.is_file())
    return [
        (str(path.absolute()), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns) for path, stat in present
    ]


def digest_of(path: Path) -> str:
    """The SHA-256 of a file's content."""
    return _digest(path, *stamps_of([path]))


@lru_cache(maxsize=64)
def _digest(path: Path, *_: object) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def remove_partial_files(folder: Path) -> None:
    """Delete what `replacing` left in a folder when its process was killed."""
    for path in folder.glob(f".{'[0-9a-f]' * 32}*"):
        path.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a hidden path to write, which becomes `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{path.suffix}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def explaining_full_disk(out: Path, remedy: str) -> Iterator[None]:
    """Turn a full disk into an error that names `out`, or the file if that is elsewhere, as the cache is."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT):
            raise
        place = out if absolute(error.filename or out).is_relative_to(absolute(out)) else error.filename
        raise VcodError(
            f"the disk is full, and {place} could not be written. Finished work is kept: "
            f"make room, and {remedy}"
        ) from error
