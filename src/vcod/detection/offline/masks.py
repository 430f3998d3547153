"""From sightings to masks."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from vcod.arrays import Floats
from vcod.detection.frame_output import FrameOutput
from vcod.detection.offline.sightings import Sighting
from vcod.detection.postprocess.base import Prediction
from vcod.masks.boxes import Box
from vcod.tracking.segments import Segment, sigmoid
from vcod.tracking.windows import enclosing

_DETECTOR_SHARE = 1 / 3
_SUREST_LOGIT = 6


def paint(output: FrameOutput, sightings: Mapping[int, Sighting]) -> Prediction:
    """The tracker's masks, by their keys, as one map. A pixel that several claim goes to the surest."""
    shape = output.frame.pixels.shape[:2]
    probability, owners = np.zeros(shape, np.uint8), np.zeros(shape, np.int32)
    for key, sighting in sightings.items():
        window, logits = sighting.tracked.window, sighting.tracked.window_logits()
        values = cv2.convertScaleAbs(sigmoid(logits), alpha=255)
        wins = values > probability[window.window]
        probability[window.window][wins], owners[window.window][wins] = values[wins], key
    return Prediction(output.frame, probability, output.starts_scene, owners)


def starting_mask(sighting: Sighting) -> Segment:
    """Both models' logits, mixed: the tracker has the better edges, and the detector knows what is animal."""
    tracked, seen = sighting.tracked, sighting.seen
    if seen is None or seen.box is None or tracked.box is None:
        return tracked
    window, share = enclosing([tracked.window, seen.box]), np.float32(_DETECTOR_SHARE * seen.presence)
    logits = (1 - share) * _logits_over(tracked, window) + share * _logits_over(seen, window)
    return replace(tracked, window=window, logits=logits)


def _logits_over(segment: Segment, window: Box) -> Floats:
    """Bounded, so that neither model can shout the other down."""
    across, down = (
        segment.window.width / segment.logits.shape[1],
        segment.window.height / segment.logits.shape[0],
    )
    matrix = np.array(
        [
            [across, 0, segment.window.x - window.x + (across - 1) / 2],
            [0, down, segment.window.y - window.y + (down - 1) / 2],
        ]
    )
    size = int(window.width), int(window.height)
    logits = cv2.warpAffine(segment.logits, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    seen = segment.window._replace(x=segment.window.x - window.x, y=segment.window.y - window.y).window
    bounded = np.full_like(logits, -_SUREST_LOGIT)
    bounded[seen] = logits[seen].clip(-_SUREST_LOGIT, _SUREST_LOGIT)
    return bounded
