"""Everything that decides a detector's results, in a form that can be sent to a cluster's workers."""

import math
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from vcod.errors import VcodError
from vcod.files import digest_of
from vcod.models.checkpoint import open_checkpoint
from vcod.models.hub import identity_of
from vcod.runtime.devices import check_device_name
from vcod.runtime.sam2 import MODELS

Mode: TypeAlias = Literal["best", "fast", "pairs"]


@dataclass(frozen=True)
class Settings:
    """`Detector` describes the fields."""

    mode: Mode
    weights: str | Path
    backbone: str | Path | None
    tracker: str | Path
    device: str
    exact: bool
    threshold: float
    ignore: tuple[tuple[float, ...], ...]

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise VcodError(f"the mode must be 'best', 'fast' or 'pairs', not {self.mode!r}")
        check_device_name(self.device)  # Only the name: with a cluster, the device is on other machines.
        if not isinstance(self.weights, str | Path):
            raise VcodError(
                f"weights are a name or a path, not {type(self.weights).__name__}: a module goes in model="
            )
        if not (isinstance(self.threshold, Real) and 0 < self.threshold <= 1):
            raise VcodError(f"the threshold must be above 0 and at most 1, not {self.threshold!r}")
        for box in self.ignore:
            if len(box) != 4 or not all(map(math.isfinite, box)) or min(box[2:]) < 1:
                raise VcodError(f"a region to ignore is x, y, width and height in pixels, not {box}")

    @property
    def saves_work(self) -> bool:
        """Whether unchanged frames are skipped, and a CPU makes sparse passes."""
        return self.mode != "pairs" and not self.exact

    def identity(self) -> object:
        """Equal, as text, for settings and model files that give the same objects."""
        tracker = MODELS.get(str(self.tracker), self.tracker) if self.mode == "best" else None
        models = [identity_of(str(model)) for model in (self.backbone, tracker) if model]
        weights = digest_of(open_checkpoint(self.weights).path)
        return self.mode, self.exact, float(self.threshold), self.ignore, weights, models
