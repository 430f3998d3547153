"""A tracker whose answers are easy to foresee, for testing everything around the model."""

import numpy as np

from tests.project.building import SHAPE, block, new_project
from vcod.annotation import Tracker
from vcod.masks import encode_rle


class Copier(Tracker):
    """Repeats the keyframe's mask, and notes the frames that it was asked for."""

    name = "copier"

    def __init__(self, confidence=lambda frame: 1.0, on_step=lambda frame: None):
        self.confidence, self.on_step, self.steps = confidence, on_step, []

    def follow(self, project, run):
        for frame in run.frames:
            self.steps.append((run.direction, frame.id))
            self.on_step(frame)
            yield encode_rle(run.label.mask()), self.confidence(frame)


def blank_project(folder, frames, objects=1):
    return new_project(folder, np.zeros((frames, *SHAPE, 3), np.uint8), objects)


def lefts(project, object_id=1):
    """Where the block is on each frame: its left edge, "-" if absent, or None if not labelled."""
    state = project.state(1)
    labels = (state.labels.get((frame.id, object_id)) for frame in state.frames)
    edges = {encode_rle(block(x))["counts"]: x for x in range(26)}
    return [label and ("-" if label.is_absent else edges[label.rle["counts"]]) for label in labels]
