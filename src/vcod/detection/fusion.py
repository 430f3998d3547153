"""From the chosen objects' sightings to one soft mask."""

from collections.abc import Mapping
from dataclasses import replace

import cv2
import numpy as np

from vcod.arrays import Floats
from vcod.detection.observation import Observation
from vcod.detection.prediction import Prediction
from vcod.detection.sightings import Sighting
from vcod.masks.boxes import Box
from vcod.tracking.segments import Segment, sigmoid
from vcod.tracking.windows import enclosing

_DETECTOR_SHARE = 1 / 3
_SUREST_LOGIT = 6


def fuse(
    observation: Observation, sightings: Mapping[int, Sighting], *, with_detector: bool = True
) -> Prediction:
    """A pixel that several objects claim goes to the surest."""
    shape = observation.frame.pixels.shape[:2]
    probability, owners = np.zeros(shape, np.uint8), np.zeros(shape, np.int32)
    for key, sighting in sightings.items():
        window, logits = fused_logits(sighting, with_detector)
        values = cv2.convertScaleAbs(sigmoid(logits), alpha=255)
        wins = values > probability[window.window]
        probability[window.window][wins], owners[window.window][wins] = values[wins], key
    return Prediction(observation.frame, probability, observation.starts_scene, owners)


def fused(sighting: Sighting) -> Segment:
    window, logits = fused_logits(sighting, with_detector=True)
    return replace(sighting.tracked, window=window, logits=logits)


def fused_logits(sighting: Sighting, with_detector: bool) -> tuple[Box, Floats]:
    """The tracker has the better edges, and the detector knows better what belongs to an animal."""
    tracked, seen = sighting.tracked, sighting.seen
    if not with_detector or seen is None or seen.box is None or tracked.box is None:
        return tracked.window, tracked.window_logits()
    window = enclosing([tracked.window, seen.box])
    share = np.float32(_DETECTOR_SHARE * seen.presence)
    return window, (1 - share) * _logits_over(tracked, window) + share * _logits_over(seen, window)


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
