"""The largest picture or mask that is read, checked against headers before anything is decoded."""

from collections.abc import Sequence
from numbers import Integral

from vcod.errors import VcodError

MAX_SIDE_PIXELS = 16384
MAX_PIXELS = 8192 * 8192
MAX_PADDED_PIXELS = MAX_PIXELS + MAX_PIXELS // 16
"""For FFmpeg's decoders, which count their padding too."""
LIMIT = f"the limit of {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE_PIXELS} pixels a side"
MAX_FRAME_NUMBER = 10**18 - 1
"""Enough for a time stamp in a file's name, and within the 64 bits of arrays and databases."""


def check_size(height: int, width: int, origin: object) -> None:
    """Refuse a picture beyond the limit, naming its `origin`."""
    if height * width > MAX_PIXELS or max(height, width) > MAX_SIDE_PIXELS:
        raise VcodError(f"{origin}: {width}×{height} pixels is beyond {LIMIT}")


def check_stated_size(height: int, width: int, origin: object) -> None:
    """For a size given as text, which may also be too small."""
    if min(height, width) < 1:
        raise VcodError(f"{origin}: {width}×{height} pixels is not a size")
    check_size(height, width, origin)


def checked_size(size: int | Sequence[int]) -> tuple[int, int]:
    """(height, width), from a user's side or pair of sides."""
    sides = tuple(size) if isinstance(size, Sequence) else (size, size)
    if len(sides) != 2 or not all(isinstance(side, Integral) for side in sides):
        raise VcodError(f"a size is a number of pixels, or (height, width), not {size!r}")
    check_stated_size(sides[0], sides[1], "the size")
    return int(sides[0]), int(sides[1])
