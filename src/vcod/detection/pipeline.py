"""One pass over a clip, from frames to objects with ids. It can be saved between frames."""

from collections.abc import Generator, Iterable, Iterator

from vcod.concurrency import reading_ahead
from vcod.detection.clock import Clock
from vcod.detection.detections import FrameDetections
from vcod.detection.ignoring import IgnoredRegions
from vcod.detection.postprocess.base import PostProcessor, Prediction
from vcod.detection.postprocess.blobs import find_blobs, owned_blobs
from vcod.detection.postprocess.linking import Linker
from vcod.detection.predictor import Predictor
from vcod.detection.repeats import StaticSpan, static_spans
from vcod.detection.token_selection import TokenSelector
from vcod.media.frame import Frame

_FRAMES_BETWEEN_PAUSES = 30


class ClipPipeline:
    """With `skips_repeats`, an unchanged frame of a video gets the results of the one before."""

    def __init__(
        self,
        predictor: Predictor,
        processor: PostProcessor,
        threshold: float,
        ignored: IgnoredRegions,
        stills: bool,
        skips_repeats: bool,
    ) -> None:
        self._predictor, self._processor, self._threshold, self._ignored = (
            predictor,
            processor,
            threshold,
            ignored,
        )
        self._stills, self._skips_repeats = stills, skips_repeats and not stills
        self._selector, self._linker, self._clock = TokenSelector(), Linker(), Clock()
        self._last: StaticSpan | None = None

    @property
    def next_number(self) -> int:
        """`advance` goes on with the source frames from this number."""
        return self._last.last_number + 1 if self._last else 0

    def advance(self, frames: Iterable[Frame]) -> Generator[FrameDetections | None, None, None]:
        """Each frame's results, and now and then a pause, as None.

        A copy of the pipeline that is made at a pause goes on exactly as this one does, pauses included.
        """
        frames, answered = map(self._ignored.covered, frames), 0
        spans = (
            static_spans(frames, self._last)
            if self._skips_repeats
            else (StaticSpan(**vars(one)) for one in frames)
        )
        with reading_ahead(spans) as ahead:
            for output in self._predictor.predict(
                ahead, stills=self._stills, after=self._last, selector=self._selector
            ):
                assert isinstance(output.frame, StaticSpan)
                self._last = output.frame
                for found in self._detections(self._processor.add(self._ignored.cleared(output))):
                    answered += 1
                    yield found
                if answered >= _FRAMES_BETWEEN_PAUSES:
                    answered = 0
                    yield None
        yield from self._detections(self._processor.finish())

    def _detections(self, predictions: Iterable[Prediction]) -> Iterator[FrameDetections]:
        for prediction in predictions:
            span, probability = prediction.frame, prediction.probability
            assert isinstance(span, StaticSpan)
            for box in self._ignored.boxes:
                probability[box.window] = 0
            if prediction.owners is None:
                blobs, keys = find_blobs(probability, self._threshold), None
            else:
                owned = owned_blobs(probability, prediction.owners, self._threshold)
                blobs, keys = list(owned.values()), list(owned)
            pixels = self._ignored.uncovered(span)
            for frame in (span, *span.repeats):
                starts_scene, seconds = prediction.starts_scene and frame is span, self._clock.tick(frame)
                filmed = Frame(pixels, frame.name, frame.number, frame.time_seconds)
                by_id = self._linker.link(blobs, seconds, starts_scene, keys)
                yield FrameDetections(filmed, probability, by_id, starts_scene, seconds)
