"""From the marks that a user makes to one prompt for each object and frame."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vcod.datasets.fields import MAX_COORDINATE_PIXELS
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.masks import MAX_ID, VOID, Box, Instances, foreground, object_ids, read_instances
from vcod.media.limits import MAX_FRAME_NUMBER
from vcod.tracking.prompts import Click, Prompt
from vcod.tracking.propagation import Prompts


@dataclass(frozen=True, eq=False)
class Mark:
    """One mask, box or point on one frame, in the pixels that a player shows."""

    frame: int
    """The source frame number. In a folder, it is the number in the file's name."""
    mask: PathLike | NDArray[Any] | None = None
    """A file, or an array of booleans or of ids. An empty mask says that the object is not there."""
    box: tuple[float, float, float, float] | None = None
    """x, y, width and height."""
    point: tuple[float, float] | None = None
    """x and y."""
    negative: bool = False
    """The point is not on the object."""
    id: int | None = None
    """The object. Without one it is 1, but a mask that holds several objects marks each under its own id."""

    def __post_init__(self) -> None:
        if sum(value is not None for value in (self.mask, self.box, self.point)) != 1:
            raise VcodError("a mark is exactly one of a mask, a box and a point")
        if not _is_between(self.frame, 0, MAX_FRAME_NUMBER):
            raise VcodError(f"a frame number is a whole number from 0, not {self.frame!r}")
        if self.id is not None and not _is_between(self.id, 1, MAX_ID):
            raise VcodError(f"an object's id runs from 1 to {MAX_ID}, not {self.id!r}")
        for name, values, count in (("box", self.box, 4), ("point", self.point, 2)):
            if values is not None and not _are_coordinates(values, count):
                raise VcodError(
                    f"a {name} has {count} numbers within {MAX_COORDINATE_PIXELS:,} of 0, not {values!r}"
                )
        if self.negative and self.point is None:
            raise VcodError("only a point can be negative")

    @property
    def file(self) -> Path | None:
        return Path(self.mask) if isinstance(self.mask, str | os.PathLike) else None


def gather_prompts(marks: Iterable[Mark]) -> Prompts:
    """Marks of one object on one frame work together. Beside a box or points, a mask is only a hint."""
    groups: dict[tuple[int, int], list[Mark]] = defaultdict(list)
    for given in marks:
        for mark in _by_object(given):
            groups[int(mark.id or 1), int(mark.frame)].append(mark)
    if not groups:
        raise VcodError("there is nothing to follow: give a mask, a box or a point")
    prompts: dict[int, dict[int, Prompt]] = defaultdict(dict)
    for (object_id, number), group in sorted(groups.items()):
        with blaming(object_id, number):
            prompts[object_id][number] = _prompt(group)
    for object_id, by_frame in prompts.items():
        if all(prompt.mask is not None and not prompt.extent for prompt in by_frame.values()):
            raise VcodError(f"object {object_id} has only empty masks, so there is nothing to follow")
    return dict(prompts)


@contextmanager
def blaming(object_id: int, number: int) -> Iterator[None]:
    """Say which prompt an error is about."""
    try:
        yield
    except VcodError as error:
        raise VcodError(f"object {object_id} on frame {number}: {error}") from error


def _is_between(number: object, least: int, greatest: int) -> bool:
    return isinstance(number, Integral) and least <= int(number) <= greatest


def _are_coordinates(values: Any, count: int) -> bool:
    try:
        return len(values) == count and all(abs(value) <= MAX_COORDINATE_PIXELS for value in values)
    except TypeError:
        return False


def _by_object(mark: Mark) -> list[Mark]:
    """Marks of one object each, whose masks are boolean arrays."""
    if mark.mask is None:
        return [mark]
    instances = read_instances(mark.file) if mark.file else _as_instances(np.asarray(mark.mask))
    ids = object_ids(instances)
    if len(ids) <= 1:
        return [replace(mark, mask=foreground(instances))]
    if mark.id is not None and mark.id not in ids:
        raise VcodError(f"{mark.file or 'the mask'} holds the objects {ids}, and none is {mark.id}")
    return [replace(mark, mask=instances == each, id=each) for each in ([mark.id] if mark.id else ids)]


def _as_instances(array: NDArray[Any]) -> Instances:
    if (
        array.ndim != 2
        or array.dtype.kind not in "biu"
        or not array.size
        or array.min() < 0
        or array.max() > VOID
    ):
        raise VcodError(
            f"a mask must be (height, width) booleans or ids up to {MAX_ID}, "
            f"not {array.dtype} shaped {array.shape}"
        )
    instances = array.astype(np.uint8)
    return instances if foreground(instances).any() else (instances == VOID).view(np.uint8)  # As in 0/255.


def _prompt(marks: list[Mark]) -> Prompt:
    masks = [np.asarray(mark.mask) for mark in marks if mark.mask is not None]
    boxes = [Box(*mark.box) for mark in marks if mark.box is not None]
    clicks = tuple(Click(*mark.point, not mark.negative) for mark in marks if mark.point is not None)
    if len(masks) > 1 or len(boxes) > 1:
        raise VcodError(f"there are two {'boxes' if boxes[1:] else 'masks'}: give each object its own id")
    if not boxes and not clicks:
        return Prompt(mask=masks[0])
    mask_input = masks[0].view(np.uint8) * np.uint8(255) if masks else None
    return Prompt(box=boxes[0] if boxes else None, clicks=clicks, mask_input=mask_input)
