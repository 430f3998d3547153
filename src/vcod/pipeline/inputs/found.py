"""What a search for footage comes upon."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from vcod.media.source import Source


@dataclass(frozen=True)
class Footage:
    """A clip that is not yet named or opened."""

    stem: str
    path: Path | None
    open: Callable[[str], Source]
    """Takes the clip's name."""
    files: tuple[Path, ...] = ()
    parent: Path | None = None
    """The folder whose name goes in front if the stem is not enough."""
    suffix: str = ""


@dataclass(frozen=True)
class Failure:
    """An input that cannot be read."""

    path: Path | None
    message: str
    """One line that names the input and the cause."""


@dataclass(frozen=True)
class Skipped:
    """Files of one folder that were passed over for one reason."""

    folder: Path
    names: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class Inputs:
    sources: list[Source] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    clips: list[tuple[Footage, Source | None]] = field(default_factory=list, repr=False)
    """All that need a name. Those that did not open count too, so that mending one renames no other."""

    def rename(self, names: list[str]) -> None:
        """`names` has one for each of `clips`."""
        for (_, source), name in zip(self.clips, names, strict=True):
            if source:
                source.name = name
