"""Knowing footage by its bytes. Memory cards reuse names, paths, sizes and even dates."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vcod.media.source import Source

UNREADABLE = ""
"""Stands for the digest of a file that cannot be opened."""
_DIGEST_LETTERS = 32
_HEAD_BYTES = 2**16


class Content(NamedTuple):
    digests: tuple[str, ...] = ()
    """One for each file, in order."""
    stamp: str = ""
    """Quick to find, and changes whenever the files may have. While it holds, they are not read again."""


def content_of(footage: Source | Sequence[Path], known: Mapping[str, tuple[str, ...]]) -> Content:
    """Of a source or of files. `known` holds earlier answers' digests by their stamps."""
    files = footage.files if isinstance(footage, Source) else footage
    if isinstance(footage, Source) and not files:
        return Content((_digest_of_pixels(footage),))
    stamp = _stamp(files)
    digests = known.get(stamp, (UNREADABLE,))
    return Content(tuple(map(digest_of_file, files)) if UNREADABLE in digests else digests, stamp)


def digest_of_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:_DIGEST_LETTERS]
    except OSError:
        return UNREADABLE


def is_part_of(digests: Sequence[str], others: Sequence[str]) -> bool:
    """Whether every file that could be read is among the others, as when photos are added to a folder."""
    return set(digests) <= {UNREADABLE, *others}


def _stamp(files: Sequence[Path]) -> str:
    stamp = hashlib.sha256()
    for path in files:
        try:
            status = path.stat()
            stamp.update(
                ascii((str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns)).encode()
            )
            # Two cameras whose clocks were never set can agree on all of that.
            if path is files[0]:
                with path.open("rb") as file:
                    stamp.update(file.read(_HEAD_BYTES))
        except OSError:
            stamp.update(b"unreadable")
    return stamp.hexdigest()[:_DIGEST_LETTERS]


def _digest_of_pixels(source: Source) -> str:
    digest = hashlib.sha256()
    for frame in source.frames(None):
        digest.update(ascii(frame.pixels.shape).encode())
        digest.update(frame.pixels.tobytes())
    return digest.hexdigest()[:_DIGEST_LETTERS]
