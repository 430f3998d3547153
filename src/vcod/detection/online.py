"""Fast mode: each frame is answered from the past alone."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from vcod.arrays import Floats, Mask
from vcod.detection.observation import Observation
from vcod.detection.observer import Observer, close_window
from vcod.detection.pairs import PRESENCE_GAIN, PairDetector, Reasoner, as_probability, prediction_of
from vcod.detection.prediction import Prediction
from vcod.detection.regions import keep_regions
from vcod.detection.resting import RestingObjects
from vcod.masks.boxes import bounding_box

# Below this share of the frame an object has fewer than ten patches, too few to outline it.
_LARGEST_SMALL_SHARE = 0.01
# Most empty frames are surer than this, and so cost no second look.
_LEAST_DOUBTFUL_PRESENCE = -3
_LEAST_SHARE_OF_SUREST, _SURE_LOGIT = 0.5, 4


class OnlineDetector(PairDetector):
    """Also looks closer at a small object, and remembers one that has come to rest."""

    def _clip_reasoner(self) -> Reasoner:
        return _OnlineReasoner(self.observer)


class _OnlineReasoner(Reasoner):
    def __init__(self, observer: Observer) -> None:
        self._observer, self._resting = observer, RestingObjects()

    def add(self, observation: Observation) -> Iterator[Prediction]:
        prediction = self._with_closer_look(observation)
        self._resting.add_to(prediction.probability, observation)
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
            cap = PRESENCE_GAIN * (presence + observation.presence) / 2
            place = prediction.probability[window.window]
            place[:] = as_probability(np.minimum(close, cap), place.shape)
        return prediction


def _telling_regions(logits: Floats) -> tuple[Floats, Mask]:
    """The logits without the regions that are faint beside the surest one, and that one."""
    found = logits > 0
    _, labels = cv2.connectedComponents(found.view(np.uint8))
    # Presence is about the frame, so beside a real object any blob would borrow it.
    is_sure = logits >= min(_LEAST_SHARE_OF_SUREST * logits.max(), _SURE_LOGIT)
    return keep_regions(logits, is_sure), found & (labels == labels.flat[logits.argmax()])
