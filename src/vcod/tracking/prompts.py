"""What a person or a detector says about one object on one frame."""

import math
from dataclasses import dataclass
from typing import NamedTuple

from vcod.arrays import Mask, Probability
from vcod.errors import VcodError
from vcod.masks.boxes import Box, bounding_box


class Click(NamedTuple):
    """A pixel, by column and row, that is on the object or off it."""

    x: float
    y: float
    on_object: bool = True


@dataclass(frozen=True, eq=False)
class Prompt:
    """Either an exact `mask`, or any mix of the rest. All are in the frame's pixels."""

    mask: Mask | None = None
    """Taken as it is. An empty one says that the object is not there."""
    box: Box | None = None
    clicks: tuple[Click, ...] = ()
    mask_input: Probability | None = None
    """A rough map of the object and of nothing else, for the model to improve."""

    def __post_init__(self) -> None:
        if self.mask is not None and (self.box or self.clicks or self.mask_input is not None):
            raise VcodError("an exact mask cannot be combined with a box, clicks or a mask input")
        if self.box and not (all(map(math.isfinite, self.box)) and min(self.box[2:]) >= 1):
            raise VcodError(
                f"a box is x, y, width and height, at least 1 pixel each way, not {tuple(self.box)}"
            )
        if self.mask is None and not self.extent and not any(click.on_object for click in self.clicks):
            raise VcodError("nothing marks the object: give a mask, a box or a point that is on it")

    @property
    def extent(self) -> Box | None:
        """The object's box, if the prompt tells it. Clicks do not."""
        if self.mask is not None:
            return bounding_box(self.mask)
        return self.box or (None if self.mask_input is None else bounding_box(self.mask_input > 127))

    def check_fits(self, shape: tuple[int, ...]) -> None:
        """Raise `VcodError` unless the prompt can belong to a frame with this many rows and columns."""
        height, width = shape[:2]
        size = f"{width}×{height}"
        for picture in (self.mask, self.mask_input):
            if picture is not None and picture.shape != (height, width):
                raise VcodError(
                    f"the mask is {'×'.join(map(str, picture.shape[::-1]))}, but the frame is {size}"
                )
        if self.box and not self.box.intersection(Box(0, 0, width, height)):
            raise VcodError(
                f"the box {','.join(f'{value:g}' for value in self.box)} is outside the {size} frame"
            )
        for x, y, _ in self.clicks:
            if not (0 <= x < width and 0 <= y < height):
                raise VcodError(f"the point {x:g},{y:g} is outside the {size} frame")
