"""Opens whatever a user gives as sources of frames."""

import os
from collections.abc import Iterable, Iterator
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from vcod.concurrency import parallel_map
from vcod.errors import VcodError
from vcod.files import PathLike, absolute
from vcod.media.in_memory import as_pixels, is_one_picture
from vcod.media.sequence import ArraySource
from vcod.media.source import Source
from vcod.pipeline.inputs.found import Failure, Footage, Inputs, Skipped
from vcod.pipeline.inputs.names import name_clips
from vcod.pipeline.inputs.search import search

Input: TypeAlias = PathLike | NDArray[np.uint8] | Source
"""A video, an image, a folder, a data set, or RGB pixels shaped ([frames,] height, width, 3)."""


def open_inputs(inputs: Input | Iterable[Input], *, stills: bool = False) -> Inputs:
    """The clips in `inputs`, each with a name of its own. A list of single pictures is one clip."""
    is_one = isinstance(inputs, str | os.PathLike | Source) or hasattr(inputs, "ndim")
    given = list(map(_as_input, inputs if isinstance(inputs, Iterable) and not is_one else [inputs]))
    result = Inputs()
    clips: dict[object, Footage] = {}
    for found in _find(given, stills):
        if isinstance(found, Failure):
            result.failures.append(found)
        elif isinstance(found, Skipped):
            result.skipped.append(found)
        else:  # Footage that is reached twice, such as by its name and through its folder, counts once.
            place = (found.files[0].resolve(), found.files[-1].resolve()) if found.files else len(clips)
            clips.setdefault(place, found)
    footage = list(clips.values())
    named = zip(footage, name_clips(footage), strict=True)
    for clip, opened in zip(footage, parallel_map(lambda pair: _open(*pair), named), strict=True):
        if isinstance(opened, Failure):
            result.failures.append(opened)
            result.clips.append((clip, None))
        else:
            result.sources.append(opened)
            result.clips.append((clip, opened))
    if not result.sources and not result.failures:
        cause = (
            f"{given[0]}: this is an earlier run's output or litter, not footage" if given else "no inputs"
        )
        result.failures.append(Failure(None, cause))
    return result


def _as_input(item: Any) -> Input:
    """Tensors and PIL images become arrays."""
    if isinstance(item, str | os.PathLike | np.ndarray | Source):
        return item
    if not hasattr(item, "ndim") and not is_one_picture(item):
        raise VcodError(f"an input is a path, an array, a tensor or a PIL image, not {item!r:.80}")
    return as_pixels(item) if is_one_picture(item) else np.stack(list(map(as_pixels, item)))


def _find(given: list[Input], stills: bool) -> Iterator[Footage | Failure | Skipped]:
    pictures = [item for item in given if isinstance(item, np.ndarray) and item.ndim == 3]
    if given and len(pictures) == len(given):
        yield Footage("array", None, partial(ArraySource, pictures=pictures, stills=stills))
        return
    for item in given:
        if isinstance(item, np.ndarray):
            frames = item if item.ndim == 4 else item[None]
            yield Footage("array", None, partial(ArraySource, pictures=frames, stills=stills))
        elif isinstance(item, Source):
            parent = item.path and absolute(item.path).parent
            yield Footage(item.name, item.path, partial(_adopt, item, stills), item.files, parent)
        elif not os.fspath(item):  # An unset shell variable, which `Path` would read as this whole folder.
            yield Failure(None, "an input's path is empty")
        else:
            try:
                yield from search(Path(item), stills)
            except OSError as error:
                yield Failure(Path(item), f"{error.filename or item}: {error.strerror}")


def _open(clip: Footage, name: str) -> Source | Failure:
    try:
        return clip.open(name)
    except VcodError as error:
        return Failure(clip.path, str(error))


def _adopt(source: Source, stills: bool, name: str) -> Source:
    adopted = copy(source)
    adopted.name, adopted.stills = name, source.stills or stills
    return adopted
