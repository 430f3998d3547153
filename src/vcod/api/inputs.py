"""From what a user points at to named clips."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from vcod.media.source import Source

Input: TypeAlias = str | os.PathLike[str] | NDArray[np.uint8] | Source
"""A video, an image, a folder, a data set, or RGB pixels shaped ([frames,] height, width, 3)."""


@dataclass(frozen=True)
class Failure:
    """An input that cannot be read."""

    path: Path | None
    message: str
    """One line that names the input and the cause."""


@dataclass(frozen=True)
class Inputs:
    sources: list[Source] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)


def find_sources(inputs: Input | Iterable[Input], *, out: Path | None = None, stills: bool = False) -> Inputs:
    """Find the clips in `inputs`, and give each a name under which it can write into `out`.

    No `out/<name>/`, `out/<name>.jsonl` or `out/<name>.overlay.mp4` is an input or another clip's output.
    """
    raise NotImplementedError
