"""Best mode: reasons over overlapping stretches of a clip, so that memory does not grow with its length."""

from collections.abc import Callable, Iterator
from pathlib import Path

from vcod.detection.clock import Clock
from vcod.detection.evidence import Evidence
from vcod.detection.fusion import fuse
from vcod.detection.hypothesis import Hypothesis
from vcod.detection.observation import Observation
from vcod.detection.observer import Observer
from vcod.detection.pairs import PairDetector, Reasoner
from vcod.detection.parts import Parts
from vcod.detection.prediction import Prediction
from vcod.detection.repeats import times_of
from vcod.detection.search import search
from vcod.detection.selection import select
from vcod.detection.sightings import Examiner
from vcod.tracking import Segmenter

_STRETCH_FRAMES, _SHORTEST_STRETCH = 48, 8
_STRETCH_BYTES = 600e6
# The end of a stretch is held back, so that an object found in the next can be followed back into it.
_OVERLAP_SHARE = 0.25
# An animal that rests unseen stays in view on its earlier merit, but a mistake must not live for ever.
_CREDIT_KEPT = 0.9


class WholeClipDetector(PairDetector):
    """`tracker` is a SAM 2.1 model's name or folder."""

    def __init__(
        self,
        observer: Observer,
        tracker: str | Path = "small",
        parts: Parts | None = None,
    ) -> None:
        super().__init__(observer)
        self._examiner = Examiner(observer, tracker, parts or Parts())

    def _clip_reasoner(self) -> Reasoner:
        return _Stretch(self._examiner)

    def models(self) -> dict[type, Callable[[], object]]:
        return {Examiner: lambda: self._examiner, Segmenter: lambda: self._examiner.segmenter}


class _Stretch(Reasoner):
    """The frames not yet answered, and the objects known to be in them."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner, self._clock = examiner, Clock()
        self._frames: list[Evidence] = []
        self._objects: list[Hypothesis] = []
        self._first_new = self._last_key = 0

    def add(self, observation: Observation) -> Iterator[Prediction]:
        if observation.starts_scene:
            yield from self.finish()
        self._frames.append(Evidence(observation, times_of(observation.frame, self._clock)))
        longest = min(_STRETCH_FRAMES, _STRETCH_BYTES // observation.frame.pixels.nbytes)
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
            yield fuse(frame.observation, sightings, with_detector=examiner.parts.fusion)
        for hypothesis in objects:
            hypothesis.forget(frames[:answered], _CREDIT_KEPT)
        self._frames = frames[answered:]
        self._objects = [one for one in objects if not ends_scene and (one.follower or one.sightings)]
