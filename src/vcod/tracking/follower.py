"""Following one object from frame to frame."""

from collections import deque

from vcod.arrays import Pixels
from vcod.masks.boxes import Box
from vcod.tracking.memory import Memory
from vcod.tracking.prompts import Prompt
from vcod.tracking.segmenter import Answer, Segmenter, View
from vcod.tracking.segments import Segment
from vcod.tracking.windows import clearance, length, whole, window_around

# The window fits the largest of this many masks, so that it does not close in on a half-hidden object.
_SIZES_KEPT = 6


class Follower:
    """Follows an object through the frames given to `step`, which may run forwards or backwards in time.

    Followers do not affect each other and hold no resources: make one for each direction, and drop it at will.

    Args:
        start: A prompt for `pixels`, or a segment of them.
        searches: Look over the whole frame whenever the object is not near its last place.
    """

    def __init__(
        self, segmenter: Segmenter, pixels: Pixels, start: Prompt | Segment, *, searches: bool = True
    ) -> None:
        self._segmenter, self._searches = segmenter, searches
        self.anchor(pixels, start)

    def anchor(self, pixels: Pixels, start: Prompt | Segment) -> Segment:
        """Start again from this frame and forget the rest. From an empty mask, nothing is ever found."""
        self.latest = start if isinstance(start, Segment) else self._segmenter.segment(pixels, start)[0]
        """The object on the last frame, which at first is the anchor."""
        self._memory = None
        if box := self.latest.box:
            self._window = window_around(box, pixels.shape)
            self._lengths = deque([length(box)], _SIZES_KEPT)
            self._memory = Memory(
                self._segmenter, self._segmenter.view(pixels, self._window), self.latest.mask()
            )
        return self.latest

    def step(self, pixels: Pixels) -> Segment:
        """The object on the next frame."""
        if (memory := self._memory) is None:
            return self.latest

        def look(window: Box) -> tuple[View, Answer]:
            view = self._segmenter.view(pixels, window)
            return view, memory.find(view)

        view, answer = look(self._window)
        if not answer.segment.is_present and self._searches and self._window != whole(pixels.shape):
            view, answer = look(whole(pixels.shape))
        if box := answer.segment.box:
            closer = window_around(box, pixels.shape, max(self._lengths))
            if view.window != self._window or clearance(box, view.window, pixels.shape) < 1:
                view, answer = look(closer)  # It was seen from afar, or in part.
        self.latest = answer.segment
        if box := self.latest.box:
            memory.add(view, answer)
            self._lengths.append(length(box))
            self._window = self._next_window(box, view)
        return self.latest

    def _next_window(self, box: Box, view: View) -> Box:
        """The same while it serves, because the model matches memories partly by their place in it."""
        ideal = window_around(box, view.shape, max(self._lengths))
        fits = 0.75 < length(ideal) / length(view.window) < 1.33
        is_central = clearance(box, view.window, view.shape) >= 0.6 * min(
            clearance(box, ideal, view.shape), length(ideal) / 3
        )
        return view.window if fits and is_central else ideal
