"""Best mode: reasons over overlapping stretches of a clip, so that memory does not grow with its length."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count
from pathlib import Path

from vcod.detection.evidence import Evidence
from vcod.detection.fusion import fuse
from vcod.detection.hypothesis import Hypothesis
from vcod.detection.observer import Observation, Observer
from vcod.detection.online import PairDetector
from vcod.detection.parts import Parts
from vcod.detection.prediction import Prediction
from vcod.detection.search import search
from vcod.detection.selection import select
from vcod.detection.sightings import Examiner
from vcod.masks.boxes import Box

_STRETCH_FRAMES, _SHORTEST_STRETCH = 48, 8
_STRETCH_BYTES = 600e6
# The end of a stretch is held back, so that an object found in the next can be followed back into it.
_OVERLAP_SHARE = 0.25
# An animal that rests unseen stays in view on its earlier merit, but a mistake must not live for ever.
_CREDIT_KEPT = 0.9


class WholeClipDetector(PairDetector):
    """`ignored` regions start no hypotheses. `tracker` is a SAM 2.1 model's name or folder."""

    def __init__(
        self,
        observer: Observer,
        tracker: str | Path = "small",
        ignored: Sequence[Box] = (),
        parts: Parts | None = None,
    ) -> None:
        super().__init__(observer)
        self._ignored = ignored
        self._examiner = Examiner(observer, tracker, parts or Parts())

    def reason(self, observations: Iterable[Observation]) -> Iterator[Prediction]:
        stretch = _Stretch(self._examiner)
        for observation in observations:
            if observation.starts_scene:
                yield from stretch.resolve(ends_scene=True)
            stretch.frames.append(Evidence(observation, self._ignored))
            longest = min(_STRETCH_FRAMES, _STRETCH_BYTES // observation.frame.pixels.nbytes)
            if len(stretch.frames) >= max(_SHORTEST_STRETCH, longest):
                yield from stretch.resolve(ends_scene=False)
        yield from stretch.resolve(ends_scene=True)


class _Stretch:
    """The frames not yet answered, and the objects known to be in them."""

    def __init__(self, examiner: Examiner) -> None:
        self.frames: list[Evidence] = []
        self._examiner, self._keys = examiner, count(1)
        self._objects: list[Hypothesis] = []
        self._first_new = 0

    def resolve(self, *, ends_scene: bool) -> Iterator[Prediction]:
        examiner, frames, known = self._examiner, self.frames, self._objects
        for hypothesis in known:
            if hypothesis.follower and not hypothesis.extend(
                examiner, hypothesis.follower, frames[self._first_new :]
            ):
                hypothesis.follower = None
        objects = select([*known, *search(examiner, frames, self._first_new, known, self._keys)], frames)

        self._first_new = 0 if ends_scene else round(_OVERLAP_SHARE * len(frames))
        answered = len(frames) - self._first_new
        for frame in frames[:answered]:
            sightings = {one.key: one.sightings[frame] for one in objects if one.is_on(frame)}
            yield fuse(frame.observation, sightings, with_detector=examiner.parts.fusion)
        for hypothesis in objects:
            hypothesis.forget(frames[:answered], _CREDIT_KEPT)
        self.frames = frames[answered:]
        self._objects = [one for one in objects if not ends_scene and (one.follower or one.sightings)]
