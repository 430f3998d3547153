"""What a follower remembers of its object. It never grows beyond a few frames."""

from collections import deque
from dataclasses import replace

import numpy as np

from vcod.arrays import Floats, Mask
from vcod.media.resizing import resize
from vcod.tracking.sam2 import Answer, Sam2, View
from vcod.tracking.segments import sigmoid

# The model takes six, but on DAVIS training clips the second three add only time.
_RECENT_FRAMES = 3
_POINTERS = 15
_ANCHOR_SLOT = 6


class Memory:
    """An anchor, which is trusted and stays, and the latest frames that showed the object."""

    def __init__(self, model: Sam2, view: View, mask: Mask) -> None:
        self._model = model
        cover = self._scaled(mask[view.window.window].astype(np.float32))
        self._anchor, mask_input = model.networks.memory_encoder(view.coarse, cover)
        self._anchor_pointer = _best(model.decode(view, mask_input=mask_input)).pointer
        self._frames: deque[Floats] = deque(maxlen=_RECENT_FRAMES)
        self._pointers: deque[Floats] = deque(maxlen=_POINTERS)

    def find(self, view: View) -> Answer:
        """Look for the object. This changes nothing."""
        count = len(self._pointers)
        # The anchor's age stops growing where the model's training stopped.
        ages = np.array([min(count + 1, _POINTERS), *range(1, count + 1)], np.float32) / _POINTERS
        [coarse] = self._model.networks.memory_attention(
            view.coarse,
            np.stack([self._anchor, *self._frames]),
            np.array([_ANCHOR_SLOT, *range(len(self._frames))], np.int64),
            np.stack([self._anchor_pointer, *self._pointers]),
            ages,
        )
        return _best(self._model.decode(replace(view, coarse=coarse)))._replace(view=view)

    def add(self, answer: Answer) -> None:
        # Soft, so that a doubtful patch of background fades from later masks. A hard one makes it certain.
        cover = sigmoid(self._scaled(answer.segment.logits))
        self._frames.appendleft(self._model.networks.memory_encoder(answer.view.coarse, cover)[0])
        self._pointers.appendleft(answer.pointer)

    def _scaled(self, picture: Floats) -> Floats:
        return resize(picture, (self._model.size, self._model.size), linear=True)


def _best(answers: list[Answer]) -> Answer:
    return max(answers[1:], key=lambda answer: answer.segment.quality)
