"""Saving and reviewing masks."""

import time
from collections.abc import Iterable, Mapping

from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks import encode_rle
from vcod.masks.rle import empty_rle
from vcod.project import reading
from vcod.project.changes import Change
from vcod.project.errors import ConflictError
from vcod.project.history import History
from vcod.project.records import Label, Origin, Review
from vcod.project.text import MAX_COMMENT_CHARACTERS, checked_person, checked_text


class Labels:
    """Each call is one undoable edit, which is on the disk when it returns.

    A `revision` is that of the label that the person was looking at, or 0 if there was none. If a person has
    changed it since, the call raises `ConflictError`. What only a model has changed is simply replaced.
    """

    def __init__(self, history: History) -> None:
        self._history = history

    def save(
        self,
        frame_id: int,
        object_id: int,
        mask: Mask,
        *,
        by: str,
        revision: int,
        origin: Origin = Origin.DRAWN,
        keyframe: bool | None = None,
    ) -> Label:
        """An empty mask says that the object is absent.

        By default a drawn mask is a keyframe unless it is empty, so that deleting an object from one frame
        leaves it on the others. An empty keyframe says that the object is away, and that propagates.
        """
        if origin == Origin.MODEL:
            raise VcodError("a person's mask is drawn or chosen, not model-labelled")
        if keyframe is None:
            keyframe = origin == Origin.DRAWN and bool(mask.any())
        action = "choose" if origin == Origin.CHOSEN else "draw" if mask.any() else "mark absent"
        with self._history.editing(by, action) as change:
            frame = reading.frame(change.connection, frame_id)
            if mask.shape != (frame.height, frame.width):
                size = "×".join(map(str, mask.shape[::-1]))
                raise VcodError(f"the mask is {size}, but frame {frame.name} is {frame.width}×{frame.height}")
            _check_unchanged(change, frame_id, object_id, revision, by_anyone=False)
            rle = encode_rle(mask.astype(bool, copy=False))
            change.put_label(frame_id, object_id, rle, origin, checked_person(by), is_keyframe=keyframe)
            return reading.labels_on(change.connection, frame_id)[object_id]

    def mark_absent(self, object_id: int, revisions: Mapping[int, int], *, by: str) -> None:
        """Say that the object is on none of these frames. `revisions` are by frame id."""
        with self._history.editing(by, "mark absent") as change:
            for frame_id, revision in revisions.items():
                frame = reading.frame(change.connection, frame_id)
                _check_unchanged(change, frame_id, object_id, revision, by_anyone=False)
                nothing = empty_rle(frame.height, frame.width)
                change.put_label(frame_id, object_id, nothing, Origin.DRAWN, checked_person(by))

    def clear(self, frame_id: int, object_id: int, *, by: str, revision: int) -> None:
        """Back to not labelled yet, which hands the frame back to propagation."""
        with self._history.editing(by, "clear") as change:
            _check_unchanged(change, frame_id, object_id, revision, by_anyone=False)
            change.delete("labels", {"frame_id": frame_id, "object_id": object_id})

    def approve(self, seen: Iterable[Label | tuple[int, int, int]], *, by: str) -> None:
        """`seen` holds labels, or their frame ids, object ids and revisions.

        A verdict is on what was seen, so here even a model's change is a conflict.
        """
        self._review(seen, by, "approve", Review.APPROVED, None)

    def send_back(self, seen: Iterable[Label | tuple[int, int, int]], comment: str, *, by: str) -> None:
        """The comment stays with each mask until someone saves or approves it."""
        comment = checked_text(comment, "a comment", MAX_COMMENT_CHARACTERS)
        self._review(seen, by, "send back", Review.SENT_BACK, comment)

    def _review(
        self,
        seen: Iterable[Label | tuple[int, int, int]],
        by: str,
        action: str,
        verdict: Review,
        comment: str | None,
    ) -> None:
        keys = [
            item if isinstance(item, tuple) else (item.frame_id, item.object_id, item.revision)
            for item in seen
        ]
        reviewer = checked_person(by)
        with self._history.editing(by, action) as change:
            for frame_id, object_id, revision in dict.fromkeys(keys):
                label = _check_unchanged(change, frame_id, object_id, revision, by_anyone=True)
                if label is None:
                    name = reading.frame(change.connection, frame_id).name
                    raise VcodError(f"object {object_id} is not labelled on frame {name} yet")
                if (label.review, label.comment) != (verdict, comment):
                    key = {"frame_id": frame_id, "object_id": object_id, "revision": change.next("revisions")}
                    verdicts = {"review": verdict, "reviewer": reviewer, "comment": comment}
                    change.put("labels", {**key, **verdicts, "reviewed_at": time.time()})


def _check_unchanged(
    change: Change, frame_id: int, object_id: int, revision: int, by_anyone: bool
) -> Label | None:
    frame = reading.frame(change.connection, frame_id)
    reading.check_object(change.connection, frame.clip_id, object_id)
    label = reading.label(change.connection, frame_id, object_id)
    if label and label.revision != revision and (by_anyone or label.is_protected):
        what = f"{label.reviewer} has reviewed" if label.reviewer else f"{label.author} has changed"
        raise ConflictError(f"{what} object {object_id} on frame {frame.name} since you opened it", label)
    return label
