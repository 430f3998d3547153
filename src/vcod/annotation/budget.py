"""Sharing out a team's drawing among all the clips of a project."""

import math
from collections.abc import Iterator
from itertools import chain

from vcod.annotation.propagation import KnownPasses, propagate
from vcod.annotation.schedules import LEAST_GAIN, Schedule
from vcod.annotation.steps import Step, StepKind, next_step
from vcod.progress import Progress, silent
from vcod.project import Project
from vcod.tracking import ObjectTracker

# A budget is there to be spent, unless nothing is left to gain.
_LEAST_GAIN_ON_BUDGET = 0.002


def guided_budget(project: Project) -> int:
    """Two thirds of the frames that the paper's schedule would have drawn."""
    gap = Schedule.PAPER.longest_gap_frames
    return 2 * sum(math.ceil(clip.frames / gap) for clip in project.progress()) // 3


def frames_to_draw(
    project: Project,
    tracker: ObjectTracker,
    schedule: Schedule = Schedule.GUIDED,
    most_frames: int | None = None,
    progress: Progress = silent,
    known: KnownPasses | None = None,
) -> Iterator[Step]:
    """Yield what to draw, and propagate in between. Draw each before asking for the next.

    First come the masks without which frames would have no label. Then come the guided schedule's others,
    from whichever clip would gain most, until `most_frames` have been asked for. Without that budget, each
    clip stops where `next_step` would.
    """
    optional: dict[int, Step] = {}
    asked, least_gain = 0, LEAST_GAIN if most_frames is None else _LEAST_GAIN_ON_BUDGET

    def required(clip_id: int) -> Iterator[Step]:
        while True:
            propagate(project, clip_id, tracker, schedule=schedule, progress=progress, known=known)
            step = next_step(project.state(clip_id), schedule, least_gain)
            if step.gain:
                optional[clip_id] = step
            if step.gain or step.kind not in (StepKind.REFERENCE, StepKind.DRAW):
                return
            yield step

    for listed in project.progress():
        for step in required(listed.clip.id):
            asked += 1
            yield step
    while optional and (most_frames is None or asked < most_frames):
        clip_id = max(optional, key=lambda key: optional[key].gain or 0)
        for step in chain([optional.pop(clip_id)], required(clip_id)):
            asked += 1
            yield step
