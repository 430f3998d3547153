"""The labelling pipeline on a data set's clips, under each schedule."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

from vcod.annotation.budget import frames_to_draw, guided_budget
from vcod.annotation.importing_labels import import_labelled
from vcod.annotation.oracle import OracleAnnotator, Truth
from vcod.annotation.outcomes import ClipOutcome, Outcome
from vcod.annotation.propagation import KnownPasses, propagate
from vcod.annotation.schedules import Schedule, evenly_spaced
from vcod.annotation.steps import Step
from vcod.datasets import Clip
from vcod.errors import VcodError
from vcod.masks import foreground, write_mask
from vcod.progress import Progress
from vcod.project import Project
from vcod.project.records import paint
from vcod.tracking import ObjectTracker

logger = logging.getLogger(__name__)


def simulate_clips(
    clips: Sequence[Clip],
    schedules: Sequence[Schedule],
    budget: bool,
    tracker: ObjectTracker,
    out: Path | None,
    progress: Progress,
) -> tuple[dict[str, Outcome], list[str]]:
    """Returns each schedule's outcome, and a line for each thing that could not be read and is left out.

    Only frames with an image and a mask take part. Beside `guided`, `even` draws as many in each clip.
    """
    outcomes: dict[str, Outcome] = {}
    known: KnownPasses = {}  # Schedules share keyframes.
    with TemporaryDirectory() as folder, Project(folder, create=True) as project:
        truths, faults = _import(project, clips, progress)
        most_frames = guided_budget(project) if budget else None
        for schedule in sorted(schedules, key=list(Schedule).index):
            people = {clip_id: OracleAnnotator(project, clip_id, truth) for clip_id, truth in truths.items()}
            for person in people.values():
                person.clear()
            report, curve = _naming(progress, schedule, people), []
            if schedule == Schedule.EVEN and (guided := outcomes.get(Schedule.GUIDED)):
                for (clip_id, person), twin in zip(people.items(), guided.clips.values(), strict=True):
                    frames = project.state(clip_id).frames
                    for position in evenly_spaced(len(frames), twin.drawn):
                        person.draw(frames[position])
                    propagate(project, clip_id, tracker, schedule=None, progress=report, known=known)
            else:
                steps = frames_to_draw(project, tracker, schedule, most_frames, report, known)
                curve = _draw_as_asked(project, people, steps)
            finished = dict(_finish(project, *item, out and out / schedule) for item in people.items())
            outcome = outcomes[schedule.value] = Outcome(finished, curve)
            curve.append((outcome.drawn, outcome.iou))
    return {schedule.value: outcomes[schedule] for schedule in schedules}, faults


def _import(
    project: Project, clips: Sequence[Clip], progress: Progress
) -> tuple[dict[int, Truth], list[str]]:
    truths: dict[int, Truth] = {}
    faults = []
    for number, clip in enumerate(clips):
        labelled = replace(clip, frames=tuple(frame for frame in clip.labelled_frames if frame.image))
        try:
            [clip_id], losses = import_labelled(project, str(number), labelled, "truth", None, progress)
        except VcodError as error:
            faults.append(str(error))
            continue
        faults += losses
        state = project.state(clip_id)
        truths[clip_id] = {
            frame.id: {label.object_id: label.rle for label in state.labels_on(frame) if not label.is_absent}
            for frame in state.frames
        }
        if not all(map(state.is_labelled, state.frames)):  # A mask that cannot be read is not an empty one.
            del truths[clip_id]
            project.clips.remove(clip_id, by="simulation")
    for fault in faults:
        logger.error("%s", fault)
    if not truths:
        raise VcodError("none of the clips can be read")
    return truths, faults


def _draw_as_asked(
    project: Project, people: Mapping[int, OracleAnnotator], steps: Iterator[Step]
) -> list[tuple[int, float]]:
    """Returns the masks drawn and the IoU before each optional mask."""
    curve, ious = [], dict[int, float]()
    for drawn, step in enumerate(steps):
        if step.gain:
            for clip_id in people.keys() - ious.keys():
                ious[clip_id] = people[clip_id].iou(choosing=True)
            curve.append((drawn, fmean(ious.values())))
        assert step.frame_id
        frame = project.frame(step.frame_id)
        people[frame.clip_id].draw(frame)
        ious.pop(frame.clip_id, None)
    return curve


def _finish(
    project: Project, clip_id: int, person: OracleAnnotator, out: Path | None
) -> tuple[str, ClipOutcome]:
    preselected_iou = person.iou()
    person.choose()
    state = project.state(clip_id, with_traces=False)
    if out:
        for frame in state.frames:
            instances = paint(state.labels_on(frame), (frame.height, frame.width))
            write_mask(out / state.clip.name / f"{frame.name}.png", foreground(instances))
    drawn = [frame.name for frame in person.drawn]
    return state.clip.name, ClipOutcome(person.iou(), preselected_iou, len(state.frames), drawn)


def _naming(progress: Progress, schedule: Schedule, people: Mapping[int, OracleAnnotator]) -> Progress:
    def report(_: str, done: int, total: int | None) -> None:
        progress(f"{schedule}: mask {sum(len(person.drawn) for person in people.values())}", done, total)

    return report
