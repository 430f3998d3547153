"""One pass of a detector over a clip, from frames to objects with ids. It can be saved between frames."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from typing import NamedTuple

from vcod.arrays import Probability
from vcod.detection.findings import Findings
from vcod.detection.gaze import Gaze
from vcod.detection.identities import Linker
from vcod.detection.ignoring import IgnoredRegions
from vcod.detection.objects import find_blobs, owned_blobs
from vcod.detection.pairs import PairDetector
from vcod.detection.prediction import Prediction
from vcod.detection.repeats import Run, runs_of
from vcod.masks.boxes import Box
from vcod.media.frame import Frame
from vcod.overlap import reading_ahead

_FRAMES_BETWEEN_PAUSES = 30


class Answer(NamedTuple):
    findings: Findings
    probability: Probability
    """The very same array for frames that repeat."""


class Sweep:
    def __init__(
        self, detector: PairDetector, stills: bool, threshold: float, ignored: Sequence[Box]
    ) -> None:
        self._detector, self._stills, self._threshold = detector, stills, threshold
        self._ignored = IgnoredRegions(ignored)
        self._gaze, self._reasoner, self._linker = Gaze(), detector.reasoner(stills=stills), Linker()
        self._last: Run | None = None

    @property
    def next_number(self) -> int:
        """`advance` goes on with the source frames from this number."""
        return self._last.last_number + 1 if self._last else 0

    def advance(self, frames: Iterable[Frame]) -> Generator[Answer | None, None, None]:
        """An answer for each frame, and now and then a pause, as None.

        A copy of the sweep that is made at a pause goes on exactly as this one does, pauses included.
        """
        frames = map(self._ignored.covered, frames)
        runs: Iterable[Run] = (Run(**vars(frame)) for frame in frames)
        if self._detector.skips_repeats and not self._stills:
            runs = runs_of(frames, self._last)
        answered, observe = 0, self._detector.observer.observe
        with reading_ahead(runs) as ahead:
            for observation in observe(ahead, stills=self._stills, after=self._last, gaze=self._gaze):
                assert isinstance(observation.frame, Run)
                self._last = observation.frame
                for answer in self._answers(self._reasoner.add(self._ignored.cleared(observation))):
                    answered += 1
                    yield answer
                if answered >= _FRAMES_BETWEEN_PAUSES:
                    answered = 0
                    yield None
        yield from self._answers(self._reasoner.finish())

    def _answers(self, predictions: Iterable[Prediction]) -> Iterator[Answer]:
        for prediction in predictions:
            run, probability = prediction.frame, prediction.probability
            assert isinstance(run, Run)
            for box in self._ignored.boxes:
                probability[box.window] = 0
            if prediction.owners is None:
                blobs, keys = find_blobs(probability, self._threshold), None
            else:
                owned = owned_blobs(probability, prediction.owners, self._threshold)
                blobs, keys = list(owned.values()), list(owned)
            pixels = self._ignored.uncovered(run)
            for frame in (run, *run.repeats):
                starts_scene = prediction.starts_scene and frame is run
                filmed = Frame(pixels, frame.name, frame.number, frame.time_seconds)
                yield Answer(self._linker.link(filmed, blobs, starts_scene, keys), probability)
