"""Fast mode: each frame is answered before the next is needed."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
import numpy as np

from vcod.arrays import Floats, Mask, Probability
from vcod.detection.observer import Observation, Observer, close_window
from vcod.detection.prediction import Prediction
from vcod.detection.resting import RestingObjects
from vcod.masks.boxes import bounding_box
from vcod.media.frame import Frame

# Presence should decide whether a mask is shown, and dim it only when in real doubt.
_PRESENCE_GAIN = 3
# Below this share of the frame an object has fewer than ten patches, too few to outline it.
_LARGEST_SMALL_SHARE = 0.01
# Most empty frames are surer than this, and so cost no second look.
_LEAST_DOUBTFUL_PRESENCE = -3
_LEAST_SHARE_OF_SUREST, _SURE_LOGIT = 0.5, 4


class PairDetector:
    """OSCNet as the paper runs it: on each frame with the one before, and nothing more."""

    def __init__(self, observer: Observer) -> None:
        self._observer = observer

    def predict(self, frames: Iterable[Frame], *, stills: bool = False) -> Iterator[Prediction]:
        """One prediction for each frame, in order. With `stills`, no frame bears on another."""
        observations = self._observer.observe(frames, stills=stills)
        return map(prediction_of, observations) if stills else self.reason(observations)

    def reason(self, observations: Iterable[Observation]) -> Iterator[Prediction]:
        """The same, for a clip's frames once they have been observed."""
        return map(prediction_of, observations)


class OnlineDetector(PairDetector):
    """Also looks closer at a small object, and remembers one that has come to rest."""

    def reason(self, observations: Iterable[Observation]) -> Iterator[Prediction]:
        resting = RestingObjects()
        for observation in observations:
            prediction = self._with_closer_look(observation)
            resting.add_to(prediction.probability, observation)
            yield prediction

    def _with_closer_look(self, observation: Observation) -> Prediction:
        if observation.presence < _LEAST_DOUBTFUL_PRESENCE:
            return prediction_of(observation)
        logits, surest = _telling_regions(observation.logits)
        prediction = prediction_of(replace(observation, logits=logits))
        shape, box = prediction.probability.shape, bounding_box(surest)
        is_small = surest.mean() < _LARGEST_SMALL_SHARE
        if box and is_small and (window := close_window(box.rescaled(logits.shape, shape), shape)):
            close, presence = self._observer.look_closer(observation, window)
            cap = _PRESENCE_GAIN * (presence + observation.presence) / 2
            place = prediction.probability[window.window]
            place[:] = as_probability(np.minimum(close, cap), place.shape)
        return prediction


def _telling_regions(logits: Floats) -> tuple[Floats, Mask]:
    """The logits without the regions that are faint beside the surest one, and that one."""
    found = logits > 0
    _, labels = cv2.connectedComponents(found.view(np.uint8))
    # Presence is about the frame, so beside a real object any blob would borrow it.
    is_telling = np.isin(labels, labels[logits >= min(_LEAST_SHARE_OF_SUREST * logits.max(), _SURE_LOGIT)])
    return np.where(found & ~is_telling, -logits, logits), found & (labels == labels.flat[logits.argmax()])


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
