"""Which files vcod wrote, known by their content. No other file is ever replaced or removed."""

import json
import logging
from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from vcod.files import replacing
from vcod.pipeline.results.content import digest_of_file

logger = logging.getLogger(__name__)


class Journal:
    """A line is added before its file appears, so a kill leaves no file of ours unlisted.

    Hold the lock of the files under `root` that it covers for as long as it is used.
    """

    def __init__(self, root: Path, path: Path) -> None:
        self._root, self.path = root, path

    def note(self, file: Path, content: Path | None = None) -> None:
        """Count `file` as ours while it holds what `content` does, or what it holds now."""
        name, digest = file.relative_to(self._root).as_posix(), digest_of_file(content or file)
        self._digests[name].append(digest)
        with self.path.open("a", encoding="ascii", newline="") as lines:
            lines.write(_line(name, digest))

    def place(self, new: Path, file: Path) -> None:
        """Move `new` to `file`. Anything there that is not ours gets another name."""
        if file.exists():
            file.open("rb").close()  # One that another program holds is not known to be edited.
            if not self._owns(file):
                _set_aside(file)
        self.note(file, new)
        file.parent.mkdir(exist_ok=True)
        new.replace(file)

    def keep_only(self, wanted: Collection[Path]) -> None:
        """Remove our other files, and forget them and all earlier versions."""
        lines = []
        for name, digests in sorted(self._digests.items()):
            if (file := self._root / name) in wanted:
                lines.append((name, digests[-1]))
            elif self._owns(file):
                file.unlink()
        with replacing(self.path) as partial:
            partial.write_text("".join(_line(*line) for line in lines), "ascii", newline="")
        del self._digests

    def _owns(self, file: Path) -> bool:
        digests = self._digests.get(file.relative_to(self._root).as_posix())
        return bool(digests and file.is_file() and digest_of_file(file) in digests)

    @cached_property
    def _digests(self) -> defaultdict[str, list[str]]:
        """By path below the root, the latest last."""
        digests = defaultdict(list)
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            with suppress(ValueError):  # Cut short by a kill or a full disk.
                name, digest = json.loads(line)
                # Results folders get shared, and someone else's journal must not reach outside its folder.
                if not Path(name).anchor and ".." not in Path(name).parts:
                    digests[name].append(digest)
        return digests


def _line(name: str, digest: str) -> str:
    """The break comes first, which ends a line that was cut short."""
    return "\n" + json.dumps([name, digest])


def _set_aside(file: Path) -> None:
    stems = (f"{file.stem} (kept{f' {number}' * (number > 1)})" for number in count(1))
    kept = next(path for path in map(file.with_stem, stems) if not path.exists())
    file.rename(kept)
    logger.warning("%s may hold your work, and is kept as %s", file, kept.name)
