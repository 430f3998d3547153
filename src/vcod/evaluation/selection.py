"""Which clips and frames of a data set are scored."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from vcod.datasets.model import Clip, Dataset, Sample
from vcod.errors import VcodError
from vcod.evaluation.protocols import Protocol

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Selection:
    dataset: Dataset
    split: str | None
    clips: list[Clip]
    frames: Mapping[str, list[Sample]]
    """The frames to score, by clip."""

    @property
    def frame_count(self) -> int:
        return sum(map(len, self.frames.values()))

    @property
    def is_stills(self) -> bool:
        """There is one set of unrelated pictures, so the pictures are what a bootstrap draws."""
        return len(self.clips) == 1 and self.clips[0].stills


def select(dataset: Dataset, protocol: Protocol, split: str | None = None) -> Selection:
    """The frames with masks or, if there are none, those with boxes, less any that the protocol skips."""
    labelled = {clip.name: clip.labelled_frames for clip in dataset.clips}
    if not any(labelled.values()):
        labelled = {clip.name: clip.annotated_frames for clip in dataset.clips}
    clips = [clip for clip in dataset.clips if labelled[clip.name]]
    if not clips:
        raise VcodError(f"{dataset.root} has no masks or boxes to score against")
    split = _choose_split(clips, split)
    clips = [clip for clip in clips if split in (None, clip.split)]

    if boxed := sum(
        len(clip.annotated_frames) - len(labelled[clip.name])
        for clip in dataset.clips
        if split in (None, clip.split)
    ):
        _log.warning("%d frames have only boxes, and are left out of the scores against masks.", boxed)

    frames = {}
    for clip in clips:
        samples = labelled[clip.name]
        kept = samples if clip.stills else samples[protocol.skip_first : -protocol.skip_last or None]
        if kept:
            frames[clip.name] = kept
    if not frames:
        raise VcodError(f"every clip of {dataset.root} is too short to score. {protocol.describe()}")
    if too_short := [clip.name for clip in clips if clip.name not in frames]:
        _log.warning("The protocol leaves no frame to score in: %s", ", ".join(too_short))
    return Selection(dataset, split, [clip for clip in clips if clip.name in frames], frames)


def _choose_split(clips: list[Clip], asked: str | None) -> str | None:
    """None stands for all clips. Unasked, training clips are not mixed into a held-out score."""
    present = {clip.split for clip in clips}
    names = sorted(filter(None, present))
    if asked == "all":
        return None
    if asked is not None:
        if asked not in present:
            raise VcodError(
                f"no labelled clip is in split {asked!r}: choose from {', '.join([*names, 'all'])}"
            )
        return asked
    held_out = next((name for name in ("test", "val") if name in present), None)
    if held_out and len(present) > 1:
        _log.info("Scoring the %s split. --split chooses another, or all.", held_out)
    return held_out
