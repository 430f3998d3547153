"""Following one object from frame to frame."""

from collections import deque
from dataclasses import replace

from vcod.arrays import Pixels
from vcod.masks.boxes import Box
from vcod.tracking import windows
from vcod.tracking.appearance import AppearanceModel
from vcod.tracking.memory import Memory
from vcod.tracking.prompts import Prompt
from vcod.tracking.sam2 import Answer, Sam2
from vcod.tracking.segments import Segment

# The window fits the largest of this many masks, so that it does not close in on a half-hidden object.
_BOXES_KEPT = 4
# A presence that needs no check, and the one that a matching appearance gives.
_SURE = 0.9
# Confidence below this share of the last sighting's suggests that the object is elsewhere.
_FAINT_SHARE = 0.6
_SEARCH_MARGIN = 4
# A mask that the model itself expects to be more wrong than right would teach later frames its mistake.
_LEAST_MEMORABLE_QUALITY = 0.5


class Follower:
    """Follows an object through the frames given to `step`, which may run forwards or backwards in time.

    Followers do not affect each other and hold no resources: make one per direction, and drop it at will.

    Args:
        start: A prompt for `pixels`, or a segment of them. From an empty mask, nothing is ever found.
        searches: Look further afield when the object seems to be missing, which doubles those steps' time.
    """

    def __init__(
        self, model: Sam2, pixels: Pixels, start: Prompt | Segment, *, searches: bool = True
    ) -> None:
        self._model, self._searches = model, searches
        self.latest = start if isinstance(start, Segment) else self._model.segment(pixels, start)[0]
        """The object on the last frame, which at first is the start."""
        self._boxes: deque[Box] = deque(maxlen=_BOXES_KEPT)
        if box := self.latest.box:
            self._boxes.append(box)
            self._window = windows.window_around(box, pixels.shape)
            self._memory = Memory(self._model, self._model.view(pixels, self._window), self.latest.mask())
            self._appearance = self._memorised = AppearanceModel(pixels, self.latest)
            self._last_confidence, self._frames_missing = self.latest.confidence, 0

    def step(self, pixels: Pixels) -> Segment:
        """The object on the next frame."""
        if not self._boxes:
            return self.latest
        answer = self._look(pixels, self._window)
        if (box := answer.segment.box) and windows.clearance(box, self._window, pixels.shape) < 1:
            answer = self._look(pixels, self._window_for(box))  # The window cut it.
        if self._searches and self._is_faint(answer.segment):
            answer = self._search(pixels, answer)
        self.latest = answer.segment
        self._learn(pixels, answer)
        return self.latest

    def _look(self, pixels: Pixels, window: Box, *, is_final: bool = True) -> Answer:
        answer = self._memory.find(self._model.view(pixels, window))
        segment = answer.segment
        # What was lost must come back clearly, or one faint mistake would be remembered and grow.
        is_doubtful = (
            is_final and self._frames_missing and self._is_faint(segment)
        ) or self._appearance.rules_out(pixels, segment)
        if (is_doubtful or segment.presence < _SURE) and self._appearance.confirms(pixels, segment):
            segment = replace(segment, presence=max(segment.presence, _SURE))
        elif is_doubtful:
            segment = replace(segment, presence=0.0)
        return answer._replace(segment=segment)

    def _is_faint(self, segment: Segment) -> bool:
        return segment.confidence <= _FAINT_SHARE * self._last_confidence

    def _search(self, pixels: Pixels, near: Answer) -> Answer:
        """Look at the neighbourhood and the whole frame by turns. A find counts only after a close look."""
        wide = windows.window_around(self._boxes[-1], pixels.shape, _SEARCH_MARGIN)
        if self._frames_missing % 2:
            wide = windows.whole(pixels.shape)
        found = None if wide == near.segment.window else self._look(pixels, wide, is_final=False).segment.box
        if found is None or (near.segment.box and found.iou(near.segment.box) > 0.5):
            return near
        far = self._look(pixels, self._window_for(found))
        # Between two doubtful answers rounding would decide, and the object is likelier to have stayed.
        return far if near.segment.confidence < _FAINT_SHARE * far.segment.confidence else near

    def _learn(self, pixels: Pixels, answer: Answer) -> None:
        """Frames without the object are not remembered, so a long absence does not erase it."""
        segment = answer.segment
        if (box := segment.box) is None:
            self._frames_missing += 1
            return
        appearance = AppearanceModel(pixels, segment)
        # Frames of a still object hold no news. Memorising them would copy each mask's errors into the next.
        if segment.quality >= _LEAST_MEMORABLE_QUALITY and not self._memorised.confirms(pixels, segment):
            self._memory.add(answer)
            self._memorised = appearance
        if segment.presence >= _SURE:
            self._appearance = appearance
        ideal = self._window_for(box if self._frames_missing else windows.swept(self._boxes[-1], box))
        # The window stays while it can, because the model matches memories partly by their place in it.
        self._window = (
            segment.window if windows.still_serves(segment.window, box, ideal, segment.shape) else ideal
        )
        self._boxes.append(box)
        self._last_confidence, self._frames_missing = segment.confidence, 0

    def _window_for(self, box: Box) -> Box:
        _, _, widths, heights = zip(*self._boxes, strict=True)
        return windows.window_around(windows.grown(box, max(widths), max(heights)), self.latest.shape)
