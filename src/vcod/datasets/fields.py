"""The numbers that annotation files may hold, as Pydantic types."""

from typing import Annotated, TypeAlias

from pydantic import AfterValidator, Field, TypeAdapter

from vcod.masks import Box
from vcod.media.limits import MAX_FRAME_NUMBER

MAX_COORDINATE_PIXELS = 1_000_000
"""Either side of 0. Shapes may reach beyond their frame, but not so far that sums overflow."""
MAX_SECONDS = 10**11
"""Beyond today's Unix time, which some files give."""


def checked_box(box: Box) -> Box:
    if not all(abs(value) <= MAX_COORDINATE_PIXELS for value in box):
        raise ValueError(f"the box {tuple(box)} is beyond the limit of {MAX_COORDINATE_PIXELS:,} pixels")
    if min(box.width, box.height) < 0:
        raise ValueError(f"the box {tuple(box)} has a negative width or height")
    return box


Coordinate: TypeAlias = Annotated[float, Field(ge=-MAX_COORDINATE_PIXELS, le=MAX_COORDINATE_PIXELS)]
CheckedBox: TypeAlias = Annotated[Box, AfterValidator(checked_box)]
FrameNumber: TypeAlias = Annotated[int, Field(ge=0, le=MAX_FRAME_NUMBER)]
Seconds: TypeAlias = Annotated[float, Field(ge=-MAX_SECONDS, le=MAX_SECONDS)]

COORDINATES = TypeAdapter(tuple[Coordinate, ...])
