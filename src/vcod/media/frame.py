"""One picture, and where in its source it came from."""

from dataclasses import dataclass

from vcod.arrays import Pixels


@dataclass(frozen=True, eq=False)
class Frame:
    pixels: Pixels
    """As a player shows them: upright, with square pixels."""
    name: str
    """The image's stem, or the five-digit source frame number."""
    number: int
    """The source frame number: from 0 in a video, and in a folder the number in the file's name."""
    time_seconds: float | None = None
    """From the video's first timestamp. Images have none."""
    covered: tuple[Pixels, ...] = ()
    """What was in each region of `pixels` that has been painted over."""


def numbered_name(number: int) -> str:
    """The name of a frame that has no file of its own."""
    return f"{number:05d}"
