"""Best mode: reasons over overlapping stretches of a clip, so that memory does not grow with its length."""

from collections.abc import Iterator

from vcod.detection.clock import Clock
from vcod.detection.frame_output import FrameOutput
from vcod.detection.offline.evidence import Evidence
from vcod.detection.offline.hypothesis import Hypothesis
from vcod.detection.offline.masks import paint
from vcod.detection.offline.search import search
from vcod.detection.offline.selection import select
from vcod.detection.offline.sightings import Examiner
from vcod.detection.postprocess.base import PostProcessor, Prediction
from vcod.detection.repeats import times_of

_STRETCH_FRAMES, _SHORTEST_STRETCH = 48, 8
_STRETCH_BYTES = 600e6
# The end of a stretch is held back, so that an object found in the next can be followed back into it.
_OVERLAP_SHARE = 0.25
# An animal that rests unseen stays in view on its earlier merit, but a mistake must not live for ever.
_CREDIT_KEPT = 0.9


class OfflineProcessor(PostProcessor):
    """Holds the frames not yet answered, and the objects known to be in them."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._clock = examiner, Clock()
        self._frames: list[Evidence] = []
        self._objects: list[Hypothesis] = []
        self._first_new = self._last_key = 0

    def add(self, output: FrameOutput) -> Iterator[Prediction]:
        if output.starts_scene:
            yield from self.finish()
        self._frames.append(Evidence(output, times_of(output.frame, self._clock)))
        longest = min(_STRETCH_FRAMES, _STRETCH_BYTES // output.frame.pixels.nbytes)
        if len(self._frames) >= max(_SHORTEST_STRETCH, longest):
            yield from self._resolve(ends_scene=False)

    def finish(self) -> Iterator[Prediction]:
        return self._resolve(ends_scene=True)

    def _new_key(self) -> int:
        self._last_key += 1
        return self._last_key

    def _resolve(self, *, ends_scene: bool) -> Iterator[Prediction]:
        examiner, frames, known = self._examiner, self._frames, self._objects
        for hypothesis in known:
            if hypothesis.follower and not hypothesis.extend(
                examiner, hypothesis.follower, frames[self._first_new :]
            ):
                hypothesis.follower = None
        objects = select([*known, *search(examiner, frames, self._first_new, known, self._new_key)], frames)

        self._first_new = 0 if ends_scene else round(_OVERLAP_SHARE * len(frames))
        answered = len(frames) - self._first_new
        for frame in frames[:answered]:
            sightings = {one.key: one.sightings[frame] for one in objects if one.is_on(frame)}
            yield paint(frame.output, sightings)
        for hypothesis in objects:
            hypothesis.forget(frames[:answered], _CREDIT_KEPT)
        self._frames = frames[answered:]
        self._objects = [one for one in objects if not ends_scene and (one.follower or one.sightings)]
