"""Everything that decides a detection's results, and the detector that it describes."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from vcod.detection.observer import Observer
from vcod.detection.online import OnlineDetector
from vcod.detection.pairs import PairDetector
from vcod.detection.whole_clip import WholeClipDetector
from vcod.errors import VcodError
from vcod.files import digest_of, stamps_of
from vcod.masks.boxes import Box
from vcod.media.sampling import check_fps
from vcod.media.source import DEFAULT_FPS
from vcod.models.backbone import identity_of
from vcod.models.checkpoint import open_checkpoint
from vcod.models.sam2.runtime import MODELS

Mode: TypeAlias = Literal["best", "fast", "pairs"]


@dataclass(frozen=True)
class Settings:
    """`vcod.detect` describes the fields."""

    mode: Mode = "best"
    fps: float | None = DEFAULT_FPS
    """None takes every frame."""
    weights: str | Path = "small"
    backbone: str | Path | None = None
    tracker: str | Path = "small"
    device: str = "auto"
    exact: bool = False
    threshold: float = 0.5
    ignore: tuple[Box, ...] = ()
    events_only: bool = False

    def __post_init__(self) -> None:
        if self.mode not in get_args(Mode):
            raise VcodError(f"the mode must be 'best', 'fast' or 'pairs', not {self.mode!r}")
        check_fps(self.fps)
        if not 0 < self.threshold <= 1:
            raise VcodError(f"the threshold must be above 0 and at most 1, not {self.threshold}")
        for box in self.ignore:
            if not all(map(math.isfinite, box)) or min(box.width, box.height) < 1:
                raise VcodError(f"a region to ignore is x, y, width and height in pixels, not {tuple(box)}")

    def identity(self) -> object:
        """Equal, as text, for settings and model files that give the same objects."""
        tracker = MODELS.get(str(self.tracker), self.tracker) if self.mode == "best" else None
        return (
            (self.mode, self.fps and float(self.fps), self.exact),
            (float(self.threshold), [tuple(map(float, box)) for box in self.ignore]),
            digest_of(open_checkpoint(self.weights).path),
            [identity_of(str(model)) for model in (self.backbone, tracker) if model],
        )

    def identity_in_version_1(self) -> object:
        """As results folders of version 1 recorded it."""
        folders = [Path(name) for name in (self.backbone, self.tracker) if name]
        return (
            (self.mode, self.fps and float(self.fps), self.device, self.exact, self.events_only),
            (float(self.threshold), [tuple(map(float, box)) for box in self.ignore]),
            digest_of(open_checkpoint(self.weights).path),
            [(str(folder), stamps_of(sorted(folder.glob("*")))) for folder in folders],
        )

    def detector(self) -> PairDetector:
        """Its models load on first use."""
        glances = self.mode != "pairs" and not self.exact
        observer = Observer(self.weights, self.device, self.backbone, exact=self.exact, glances=glances)
        if self.mode == "pairs":
            return PairDetector(observer)
        detector = (
            OnlineDetector(observer) if self.mode == "fast" else WholeClipDetector(observer, self.tracker)
        )
        detector.skips_repeats = not self.exact
        return detector
