"""Small projects, for tests of the store and of what is built on it."""

import numpy as np

from vcod.annotation.importing import import_footage
from vcod.masks import encode_rle
from vcod.media.sequence import ArraySource
from vcod.progress import silent
from vcod.project import Project
from vcod.project.additions import Guess

SHAPE = (24, 32)


def block(x, y=4, side=6, shape=SHAPE):
    mask = np.zeros(shape, bool)
    mask[y : y + side, x : x + side] = True
    return mask


NOTHING = block(0, side=0)


def new_project(folder, pictures=None, objects=1):
    """Its one clip has the id 1, and its frames count from 1."""
    project = Project(folder, create=True)
    pictures = np.zeros((8, *SHAPE, 3), np.uint8) if pictures is None else pictures
    import_footage(project, "source", ArraySource("clip", pictures), None, False, silent)
    for _ in range(objects):
        project.clips.add_object(1, by="setup")
    return project


def draw(project, frame_id, mask, by="ana", object_id=1, **options):
    """Save over whatever is there, as someone who has just looked at it."""
    seen = project.labels_on(frame_id).get(object_id)
    return project.labels.save(
        frame_id, object_id, mask, by=by, revision=seen.revision if seen else 0, **options
    )


def guess(project, frame_id, mask, object_id=1):
    state = project.state(project.frame(frame_id).clip_id)
    assert project.land(state, [], {(frame_id, object_id): Guess(encode_rle(mask), "model", 0.1, "test")})
    return project.labels_on(frame_id)[object_id]


def contents(project):
    """Everything that people can see."""
    states = (project.state(listed.clip.id) for listed in project.progress())
    return [(state.clip, state.frames, state.objects, state.labels) for state in states]
