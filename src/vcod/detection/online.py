"""Fast mode: each frame is answered before the next is needed."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from vcod.arrays import Floats, Probability
from vcod.detection.observer import Observation, Observer
from vcod.detection.prediction import Prediction
from vcod.media.frame import Frame

# Presence should decide whether a mask is shown, and dim it only when in real doubt.
_PRESENCE_GAIN = 3


class OnlineDetector:
    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def predict(self, frames: Iterable[Frame], *, stills: bool = False) -> Iterator[Prediction]:
        """One prediction for each frame, in order. With `stills`, no frame bears on another."""
        return map(prediction_of, self._observer.observe(frames, stills=stills))


def prediction_of(observation: Observation) -> Prediction:
    """No pixel is likelier to be an object than the frame is to hold one."""
    logits = np.minimum(observation.logits, _PRESENCE_GAIN * observation.presence)
    probability = as_probability(logits, observation.frame.pixels.shape[:2])
    return Prediction(observation.frame, probability, observation.starts_scene)


def as_probability(logits: Floats, size: tuple[int, ...]) -> Probability:
    # Enlarging logits places edges between cells, as in training. Past twice their size, bytes do as well.
    logits = cv2.resize(logits, None, fx=2, fy=2)
    probability = cv2.convertScaleAbs(np.tanh(logits / 2), alpha=127.5, beta=127.5)
    shrinks = size[0] < probability.shape[0]
    return cv2.resize(probability, size[::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)
