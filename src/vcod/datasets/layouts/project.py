"""A labelling project, read as a data set."""

import logging
from collections.abc import Iterator
from pathlib import Path

from vcod.datasets.labels import Shapes
from vcod.datasets.model import Clip, Sample
from vcod.datasets.shapes import CocoRle
from vcod.project import ClipState, Project, Review, StoredFrame, is_project
from vcod.project.database import DATABASE
from vcod.project.records import by_precedence
from vcod.words import counted

logger = logging.getLogger(__name__)

matches = is_project


def read(folder: Path, unapproved: bool = False) -> Iterator[Clip]:
    """A frame has a mask only if every object's is finished: a missing object would pass for background."""
    waiting = 0
    with Project(folder) as project:
        for listed in project.progress():
            if listed.frames:
                state = project.state(listed.clip.id, with_traces=False)
                frames = (_sample(project, state, f, unapproved) for f in state.frames if not f.excluded)
                attributes = {**_shared_category(state), **state.clip.attributes}
                yield Clip(
                    state.clip.name, tuple(frames), state.clip.stills, attributes, folder / state.clip.name
                )
                waiting += listed.labelled - listed.approved
    if waiting and not unapproved:
        logger.warning("%s: left out the masks of %s, not yet approved", folder, counted(waiting, "frame"))


def _sample(project: Project, state: ClipState, frame: StoredFrame, unapproved: bool) -> Sample:
    labels, shapes, categories = state.labels_on(frame), None, {}
    accepted = {Review.APPROVED, Review.PENDING} if unapproved else {Review.APPROVED}
    if state.is_labelled(frame) and all(label.review in accepted for label in labels):
        present = [label for label in reversed(by_precedence(labels)) if not label.is_absent]
        drawn = tuple((label.object_id, CocoRle(label.rle["counts"])) for label in present)
        shapes = Shapes(project.folder / DATABASE, (frame.height, frame.width), drawn)
        named = ((label.object_id, label.category or state.objects[label.object_id]) for label in present)
        usual = state.clip.attributes.get("category") or _shared_category(state).get("category")
        categories = {object_id: name for object_id, name in named if name and name != usual}
    image = project.path_of(frame)
    return Sample(frame.name, image, shapes, None, frame.number, frame.time_seconds, categories)


def _shared_category(state: ClipState) -> dict[str, str]:
    first, *others = set(state.objects.values()) or {None}
    return {"category": first} if first and not others else {}
