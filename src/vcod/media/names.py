"""Names and numbers for files, which stay distinct on any disk."""

import os
import re
import sys
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import count, pairwise
from pathlib import Path, PurePath

from vcod.media.limits import MAX_FRAME_NUMBER

_MAX_NAME_BYTES = 230  # Disks allow 255, and outputs add a counter and a suffix.
_NOT_PORTABLE = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|[. ]$')
_DEVICE = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³])(?= *(\.|$))", re.IGNORECASE)


def composed(name: str) -> str:
    """Equal for names that look the same: macOS tends to spell `é` as two characters, and others as one."""
    return unicodedata.normalize("NFC", name)


def as_on_disk(folder: Path, relative: str | PurePath) -> Path:
    """`folder / relative`, with accents spelt as the disk has them."""
    if str(relative).isascii():
        return folder / relative
    for part in PurePath(relative).parts:
        spellings = (part, composed(part), unicodedata.normalize("NFD", part))
        folder = next(filter(os.path.lexists, (folder / name for name in spellings)), folder / part)
    return folder


def disk_key(name: str) -> str:
    """Equal for names that macOS or Windows take for one file."""
    return composed(name).casefold().rstrip(". ")


def usable_name(name: str) -> str:
    """The name as valid text, not hidden, and short enough to name outputs."""
    name = name.encode(errors="replace")[-_MAX_NAME_BYTES:].decode(errors="ignore").lstrip(".") or "_"
    return portable_name(name) if sys.platform == "win32" else name


def portable_name(name: str) -> str:
    """The name with `_` for whatever Windows, or a memory card's file system, refuses or would hide."""
    return _DEVICE.sub(r"\g<0>_", _NOT_PORTABLE.sub("_", name))


def distinct_names(stems: Sequence[str], suffixes: Sequence[str]) -> list[str]:
    """The stems. Equal ones gain their suffix, as in `a_jpg` and `a_png`, and failing that a counter."""
    stems = [usable_name(stem) for stem in stems]
    uses = Counter(map(disk_key, stems))
    taken = {key for key, times in uses.items() if times == 1}
    kinds = Counter((disk_key(stem), suffix.lower()) for stem, suffix in zip(stems, suffixes, strict=True))
    names = []
    for stem, suffix in zip(stems, suffixes, strict=True):
        name = stem
        if uses[disk_key(stem)] > 1:
            if kinds[disk_key(stem), suffix.lower()] < uses[disk_key(stem)]:
                stem += suffix.replace(".", "_")
            options = (stem if number == 1 else f"{stem}_{number}" for number in count(1))
            name = next(option for option in options if disk_key(option) not in taken)
            taken.add(disk_key(name))
        names.append(name)
    return names


def frame_numbers(files: Sequence[Path]) -> list[int]:
    """The last number in the names that rises from file to file, or else the positions from 0."""
    found = [[int(digits) for digits in re.findall(r"\d+", file.stem)][::-1] for file in files]
    columns = (list(column) for column in zip(*found, strict=False) if max(column) <= MAX_FRAME_NUMBER)
    return next(filter(is_rising, columns), list(range(len(files))))


def is_rising(numbers: Sequence[int]) -> bool:
    return all(earlier < later for earlier, later in pairwise(numbers))
