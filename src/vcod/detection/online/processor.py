"""Fast mode: each frame is answered from the past alone."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from vcod.arrays import Floats, Mask
from vcod.detection.frame_output import FrameOutput
from vcod.detection.online.resting import RestingObjects
from vcod.detection.postprocess.base import (
    PostProcessor,
    Prediction,
    as_probability,
    prediction_of,
)
from vcod.detection.postprocess.regions import keep_regions
from vcod.detection.predictor import Predictor
from vcod.masks.boxes import bounding_box
from vcod.models.architecture import PRESENCE_GAIN

# Below this share of the frame an object has fewer than ten patches, too few to outline it.
_LARGEST_SMALL_SHARE = 0.01
# Most empty frames are surer than this, and so cost no crop.
_LEAST_UNCERTAIN_PRESENCE = -3
_LEAST_SHARE_OF_SUREST, _SURE_LOGIT = 0.5, 4


class OnlineProcessor(PostProcessor):
    """Refines a small object on a crop, and remembers one that has come to rest."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, self._resting = predictor, RestingObjects()

    def add(self, output: FrameOutput) -> Iterator[Prediction]:
        prediction = self._refined(output)
        self._resting.add_to(prediction.probability, output)
        yield prediction

    def _refined(self, output: FrameOutput) -> Prediction:
        if output.presence < _LEAST_UNCERTAIN_PRESENCE:
            return prediction_of(output)
        logits, surest = _telling_regions(output.logits)
        prediction = prediction_of(replace(output, logits=logits))
        shape, box = prediction.probability.shape, bounding_box(surest)
        is_small = surest.mean() < _LARGEST_SMALL_SHARE
        if box and is_small and (crop := self._predictor.refine(output, box.rescaled(logits.shape, shape))):
            cap = PRESENCE_GAIN * (crop.presence + output.presence) / 2
            place = prediction.probability[crop.window.window]
            place[:] = as_probability(np.minimum(crop.logits, cap), place.shape)
        return prediction


def _telling_regions(logits: Floats) -> tuple[Floats, Mask]:
    """The logits without the regions that are faint beside the surest one, and that one."""
    found = logits > 0
    _, labels = cv2.connectedComponents(found.view(np.uint8))
    # Presence is about the frame, so beside a real object any blob would borrow it.
    is_sure = logits >= min(_LEAST_SHARE_OF_SUREST * logits.max(), _SURE_LOGIT)
    return keep_regions(logits, is_sure), found & (labels == labels.flat[logits.argmax()])
