"""A tracker whose answers are easy to foresee, for testing everything around the model."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from tests.project.building import SHAPE, block, new_project
from vcod.masks import encode_rle
from vcod.tracking import Segment


class Copier:
    """Repeats the keyframe's mask, and notes the frames that it was asked for, by their grey."""

    name, segment = "copier", None

    def __init__(self, confidence=lambda frame: 1.0, on_step=lambda frame: None):
        self.confidence, self.on_step, self.steps = confidence, on_step, []

    def follow(self, pixels, start, *, searches=True):
        keyframe, segment = int(pixels[0, 0, 0]), Segment.from_mask(start.mask)

        def step(pixels):
            frame = int(pixels[0, 0, 0])
            self.steps.append(("forward" if frame > keyframe else "backward", frame))
            self.on_step(frame)
            return replace(segment, quality=self.confidence(frame))

        return SimpleNamespace(step=step)


def numbered_frames(count):
    """Each is one grey, which counts from 1 as frame ids do."""
    return np.arange(1, count + 1, dtype=np.uint8)[:, None, None, None] * np.ones((*SHAPE, 3), np.uint8)


def blank_project(folder, frames, objects=1):
    return new_project(folder, numbered_frames(frames), objects)


def lefts(project, object_id=1):
    """Where the block is on each frame: its left edge, "-" if absent, or None if not labelled."""
    state = project.state(1)
    labels = (state.labels.get((frame.id, object_id)) for frame in state.frames)
    edges = {encode_rle(block(x))["counts"]: x for x in range(26)}
    return [label and ("-" if label.is_absent else edges[label.rle["counts"]]) for label in labels]
