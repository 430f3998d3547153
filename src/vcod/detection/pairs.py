"""OSCNet as the paper runs it: on each frame with the one before. The other modes add reasoning to this."""

from collections.abc import Callable, Iterable, Iterator

import cv2
import numpy as np

from vcod.arrays import Floats, Probability
from vcod.detection.observation import Observation
from vcod.detection.observer import Observer
from vcod.detection.prediction import Prediction
from vcod.media.frame import Frame
from vcod.tracking.windows import resized

# Presence should decide whether a mask is shown, and dim it only when in real doubt.
PRESENCE_GAIN = 3


class Reasoner:
    """Turns one clip's observations into predictions, one for each and in order. This one adds nothing.

    All that a reasoner remembers must be in its attributes, from which an interrupted run is restored.
    """

    def add(self, observation: Observation) -> Iterator[Prediction]:
        """The predictions that are now final."""
        yield prediction_of(observation)

    def finish(self) -> Iterator[Prediction]:
        """Those that were still held back at the clip's end."""
        return iter(())


class PairDetector:
    skips_repeats = False
    """Whether a batch run may give an unchanged frame the answer of the one before."""

    def __init__(self, observer: Observer) -> None:
        self.observer = observer

    def reasoner(self, *, stills: bool = False) -> Reasoner:
        """A new one for a clip. Stills leave nothing to reason about."""
        return Reasoner() if stills else self._clip_reasoner()

    def _clip_reasoner(self) -> Reasoner:
        return Reasoner()

    def models(self) -> dict[type, Callable[[], object]]:
        """How to get each thing that a reasoner refers to and that all clips share."""
        return {Observer: lambda: self.observer}

    def predict(self, frames: Iterable[Frame], *, stills: bool = False) -> Iterator[Prediction]:
        """One prediction for each frame, in order. With `stills`, no frame bears on another."""
        return self.reason(self.observer.observe(frames, stills=stills), stills=stills)

    def reason(self, observations: Iterable[Observation], *, stills: bool = False) -> Iterator[Prediction]:
        """The same, for frames that have been observed."""
        reasoner = self.reasoner(stills=stills)
        for observation in observations:
            yield from reasoner.add(observation)
        yield from reasoner.finish()


def prediction_of(observation: Observation) -> Prediction:
    """No pixel is likelier to be an object than the frame is to hold one."""
    logits = np.minimum(observation.logits, PRESENCE_GAIN * observation.presence)
    probability = as_probability(logits, observation.frame.pixels.shape[:2])
    return Prediction(observation.frame, probability, observation.starts_scene)


def as_probability(logits: Floats, size: tuple[int, ...]) -> Probability:
    # Enlarging logits places edges between cells, as in training. Past twice their size, bytes do as well.
    logits = cv2.resize(logits, None, fx=2, fy=2)
    return resized(cv2.convertScaleAbs(np.tanh(logits / 2), alpha=127.5, beta=127.5), size[1], size[0])
