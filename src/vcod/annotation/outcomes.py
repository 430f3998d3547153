"""What a simulation found."""

from dataclasses import dataclass
from statistics import fmean


@dataclass(frozen=True)
class ClipOutcome:
    iou: float
    """The mean over all frames, once the best candidates are chosen."""
    preselected_iou: float
    """The same before any is chosen."""
    frames: int
    drawn_frames: list[str]
    """Their names, in the order in which they were asked for."""

    @property
    def drawn(self) -> int:
        return len(self.drawn_frames)


@dataclass(frozen=True)
class Outcome:
    """Of one schedule. Each clip counts equally in its means."""

    clips: dict[str, ClipOutcome]
    curve: list[tuple[int, float]]
    """Masks drawn, and the `iou` on stopping there, from when every frame has a mask."""

    @property
    def iou(self) -> float:
        return fmean(clip.iou for clip in self.clips.values())

    @property
    def iou_by_frame(self) -> float:
        """With each frame counting equally instead, which favours long clips."""
        return sum(clip.iou * clip.frames for clip in self.clips.values()) / self.frames

    @property
    def preselected_iou(self) -> float:
        return fmean(clip.preselected_iou for clip in self.clips.values())

    @property
    def drawn(self) -> int:
        return sum(clip.drawn for clip in self.clips.values())

    @property
    def frames(self) -> int:
        return sum(clip.frames for clip in self.clips.values())
