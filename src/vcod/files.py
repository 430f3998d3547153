"""Where files go, and how they get there whole."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

from platformdirs import user_cache_path

PathLike: TypeAlias = str | os.PathLike[str]


def cache_folder() -> Path:
    """The folder for what can be made again, such as compiled models. `VCOD_CACHE` moves it."""
    return Path(os.environ.get("VCOD_CACHE") or user_cache_path("vcod"))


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
