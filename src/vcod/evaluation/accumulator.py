"""Scoring arrays as they come, such as in a training loop."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

from numpy.typing import ArrayLike

from vcod.errors import VcodError
from vcod.evaluation.frame import FrameScores, MaskScorer, as_mask, as_prediction, as_probability
from vcod.evaluation.measures import Measure
from vcod.evaluation.protocols import Protocol, get_protocol
from vcod.evaluation.sheet import ScoreSheet, group


class Accumulator:
    """Gives the numbers that `vcod eval` would give for the same frames saved as PNGs. It keeps no pixels."""

    def __init__(self, protocol: str | Protocol = "strict", measures: Sequence[Measure] = ()) -> None:
        self.protocol = get_protocol(protocol, measures)
        self._sheet = ScoreSheet(self.protocol)
        self._has_greys = False
        self._seen: Counter[tuple[str, int | None]] = Counter()
        self._maybe_last: defaultdict[tuple[str, int | None], deque[FrameScores]] = defaultdict(deque)

    def add(
        self, prediction: ArrayLike, truth: ArrayLike, clip: str | None = None, object_id: int | None = None
    ) -> dict[str, float]:
        """Score a frame, given as to `score_frame`, and return its own scores.

        Args:
            clip: Leave it out for stills. Clips may interleave, but each one's frames must come in order,
                so that the protocol can leave out the first or last.
            object_id: Which object the two masks show, to average over objects as `davis` does.
        """
        # Once greys have been seen, a frame that reaches only 1 of 255 is a faint map, and no 0/1 mask.
        levels = as_probability(prediction) if self._has_greys else as_prediction(prediction)
        self._has_greys = self._has_greys or bool(((levels > 0) & (levels < 255)).any())
        scores = MaskScorer(as_mask(truth), self.protocol)(levels)
        if clip is None:
            self._sheet.add("stills", "", scores, object_id)
            return scores.values
        track = (clip, object_id)
        self._seen[track] += 1
        if self._seen[track] > self.protocol.skip_first:
            waiting = self._maybe_last[track]
            waiting.append(scores)
            if len(waiting) > self.protocol.skip_last:
                self._sheet.add(clip, "", waiting.popleft(), object_id)
        return scores.values

    def overall(self) -> dict[str, float]:
        """Each measure's mean so far."""
        if not self._sheet.rows:
            raise VcodError(f"no frame has been scored yet. {self.protocol.describe()}")
        return self._sheet.totals().mean()

    def clips(self) -> dict[str, dict[str, float]]:
        """Each clip's means so far."""
        positions = group(row.clip for row in self._sheet.rows)
        return {clip: self._sheet.totals(indices).mean() for clip, indices in positions.items()}
