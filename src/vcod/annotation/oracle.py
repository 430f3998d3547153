"""Ground truth in the place of a person. It is the only part of a simulation that sees the truth."""

from collections.abc import Mapping, Sequence
from functools import partial, reduce
from statistics import fmean
from typing import TypeAlias

from vcod import masks
from vcod.annotation.candidates import candidates_in
from vcod.annotation.spans import spans
from vcod.masks import Rle
from vcod.masks.rle import empty_rle, merge_rles, rle_iou
from vcod.project import ClipState, Origin, Project, StoredFrame

Truth: TypeAlias = Mapping[int, Mapping[int, Rle]]
"""By frame id, then by the data set's object id."""

_NAME = "oracle"


class OracleAnnotator:
    """Draws the true masks on the frames that it is asked to draw, and picks the best candidate elsewhere."""

    def __init__(self, project: Project, clip_id: int, truth: Truth) -> None:
        self._project, self._clip_id, self._truth = project, clip_id, truth
        self._true_ids: dict[int, int | None] = {}
        """By the project's object id. None for an object that has been absent from every drawn frame."""
        self.drawn: list[StoredFrame] = []

    def clear(self) -> None:
        """Take every label out of the clip, so that the schedule starts from nothing."""
        for object_id in self._project.state(self._clip_id, with_traces=False).objects:
            self._project.clips.remove_object(self._clip_id, object_id, by=_NAME)

    def draw(self, frame: StoredFrame) -> None:
        """Every object on the frame. The project hears of an object only when it is first drawn."""
        self.drawn.append(frame)
        unknown = [true_id for true_id in self._truth[frame.id] if true_id not in self._true_ids.values()]
        new: Sequence[int | None] = unknown if unknown or self._true_ids else [None]
        for true_id in new:
            unused = next((number for number, known in self._true_ids.items() if known is None), None)
            self._true_ids[unused or self._project.clips.add_object(self._clip_id, by=_NAME)] = true_id
        for drawn in self.drawn if unknown else [frame]:  # A new object was on none of the earlier ones.
            labels = self._project.labels_on(drawn.id)
            for object_id in self._true_ids:
                if object_id not in labels or not labels[object_id].is_keyframe:
                    self._save(drawn, object_id, self._true_mask(drawn, object_id), Origin.DRAWN)

    def choose(self) -> None:
        """Pick the best candidate on every frame that was not drawn."""
        state = self._project.state(self._clip_id)
        for (frame, object_id), rle in self._best_candidates(state).items():
            self._save(frame, object_id, rle, Origin.CHOSEN)

    def iou(self, *, choosing: bool = False) -> float:
        """Of all objects together, over the frames: as the project stands, or as `choose` would leave it."""
        state = self._project.state(self._clip_id)
        best, scores = self._best_candidates(state) if choosing else {}, []
        for frame in state.frames:
            shown = (best.get((frame, label.object_id), label.rle) for label in state.labels_on(frame))
            scores.append(rle_iou(_union(frame, *shown), _union(frame, *self._truth[frame.id].values())))
        return fmean(scores)

    def _best_candidates(self, state: ClipState) -> dict[tuple[StoredFrame, int], Rle]:
        best = {}
        for span in spans(state):
            for frame in span.frames:
                if found := candidates_in(state, span, frame):
                    truth = self._true_mask(frame, span.object_id)
                    best[frame, span.object_id] = max(found.rles.values(), key=partial(rle_iou, truth))
        return best

    def _true_mask(self, frame: StoredFrame, object_id: int) -> Rle:
        return self._truth[frame.id].get(self._true_ids[object_id] or 0) or _union(frame)

    def _save(self, frame: StoredFrame, object_id: int, rle: Rle, origin: Origin) -> None:
        mask, is_drawn = masks.decode_rle(rle), origin == Origin.DRAWN
        self._project.labels.save(
            frame.id, object_id, mask, by=_NAME, revision=0, origin=origin, keyframe=is_drawn
        )


def _union(frame: StoredFrame, *rles: Rle) -> Rle:
    return reduce(partial(merge_rles, intersect=False), rles, empty_rle(frame.height, frame.width))
