"""The measures' keys and headings, in the order of every table."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from vcod.arrays import Floats, Mask
from vcod.errors import VcodError

LABELS = {
    "s_measure": "S",
    "weighted_f": "wF",
    "mae": "MAE",
    "mean_dice": "mDice",
    "mean_iou": "mIoU",
    "e_measure": "E",
    "dice": "Dice@.5",
    "iou": "IoU@.5",
    "j_and_f": "J&F",
    "j": "J",
    "boundary_f": "F",
    "box_iou": "Box IoU",
    "success_50": "SR@.5",
    "success_60": "SR@.6",
    "success_70": "SR@.7",
    "success_80": "SR@.8",
    "success_90": "SR@.9",
    "mean_success": "mSR",
    "false_alarm_rate": "False alarms",
}
MEASURES = tuple(LABELS)
LOWER_IS_BETTER = frozenset({"mae", "false_alarm_rate"})


@dataclass(frozen=True)
class Measure:
    """A measure of your own, which is averaged, resampled and reported as ours are."""

    name: str
    """Its key and its heading."""
    function: Callable[[Floats, Mask], float]
    """Of a frame's probabilities, from 0 to 1, and its true mask, both (height, width). Threads share it."""
    lower_is_better: bool = False

    def __post_init__(self) -> None:
        if self.name in LABELS or not callable(self.function):
            raise VcodError(f"a measure needs a function, and a name other than {', '.join(LABELS)}")

    def of(self, probability: Floats, truth: Mask) -> float:
        # Methods are compared frame by frame, so none may leave a frame out.
        if not math.isfinite(value := float(self.function(probability, truth.copy()))):
            raise VcodError(f"the measure {self.name} must give a number for every frame, not {value}")
        return value
