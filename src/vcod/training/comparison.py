"""What fine-tuning changed, as detection shows it."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from vcod.detection.detector import Detector
from vcod.masks import mask_iou
from vcod.progress import Progress
from vcod.training.data.pictures import Pool

_MOST_FRAMES = 60


@dataclass(frozen=True)
class Comparison:
    """Fast mode's IoU at 0.5 on labelled frames that fine-tuning held out."""

    before: float
    after: float
    frames: int


def compare(
    before: Path, after: Path, backbone: str, held_out: Pool, device: str, progress: Progress
) -> Comparison:
    """`before` and `after` are weights."""
    detectors = [Detector("fast", weights, backbone=backbone, device=device) for weights in (before, after)]
    entries = held_out.entries[:: math.ceil(len(held_out.entries) / _MOST_FRAMES)]
    scores: list[list[float]] = []
    for entry in entries:
        progress("Comparing before and after", len(scores), len(entries))
        picture = entry.read_as_filmed()
        frames = [pixels for pixels in (picture.previous, picture.image) if pixels is not None]
        stills, truth = not (entry.before or entry.after), picture.alpha > 0.5
        found = (one(iter(frames), stills=stills)[-1].levels > 127 for one in detectors)
        scores.append([mask_iou(mask, truth, both_empty=1) for mask in found])
    means = np.mean(scores, axis=0)
    return Comparison(float(means[0]), float(means[1]), len(entries))
