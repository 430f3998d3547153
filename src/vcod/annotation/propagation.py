"""Bringing a clip's model-labelled masks up to date with its keyframes.

What should stand on a frame follows from the keyframes alone, and not from the order of edits or passes. So
propagation is: compare that with what is stored, and compute the difference.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import repeat
from typing import TypeAlias

from vcod.annotation.candidates import candidates_in
from vcod.annotation.schedules import Schedule
from vcod.annotation.spans import Pass, Span, is_protected, spans
from vcod.masks import Rle, encode_rle
from vcod.masks.rle import empty_rle, rle_area
from vcod.progress import Progress, silent
from vcod.project import ClipState, Direction, Project, StoredFrame, Trace
from vcod.project.additions import Guess
from vcod.tracking import ObjectTracker, Prompt

KnownPasses: TypeAlias = dict[tuple[str, str], list[tuple[Rle, float]]]
"""Each frame's mask and confidence, by the pass's basis and direction."""

_SAVE_EVERY_SECONDS = 0.25
_REPLACED_IMPORT_FRAMES = Schedule.PAPER.longest_gap_frames


def propagate(
    project: Project,
    clip_id: int,
    tracker: ObjectTracker,
    *,
    schedule: Schedule | None = Schedule.GUIDED,
    progress: Progress = silent,
    cancelled: Callable[[], bool] = lambda: False,
    known: KnownPasses | None = None,
) -> bool:
    """Compute whatever is out of date, saving as it goes. Returns False if it was cancelled.

    If the keyframes change meanwhile, it goes on from the new ones. Past the outer keyframes it stops at the
    frame that the `schedule` will ask for next, or with None at the end of the stretch. Passes are added to
    any that are `known`, and are not computed twice.
    """
    done = 0
    while True:
        state = project.state(clip_id)
        guesses, work = _outdated_guesses(state, tracker.name), list(_outdated_passes(state, schedule))
        if guesses and not project.land(state, [], guesses):
            continue
        if not work:
            return True
        total = done + sum(len(run.frames) for _, run in work)
        progress("Propagating", done, total)
        for _ in _run(project, state, work, tracker, cancelled, known):
            done += 1
            progress("Propagating", done, total)
        if cancelled():
            return False


def needs_propagation(state: ClipState, schedule: Schedule | None = Schedule.GUIDED) -> bool:
    return any(_outdated_passes(state, schedule)) or bool(_outdated_guesses(state, ""))


def is_up_to_date(state: ClipState, frame: StoredFrame, object_id: int) -> bool:
    """Whether the mask on a frame comes from the present keyframes."""
    span = next(span for span in spans(state, object_id) if frame.id <= span.frames[-1].id)
    label = state.labels.get((frame.id, object_id))
    return label is not None and label.basis == _basis(state, span, frame)


def _run(
    project: Project,
    state: ClipState,
    work: list[tuple[Span, Pass]],
    tracker: ObjectTracker,
    cancelled: Callable[[], bool],
    known: KnownPasses | None,
) -> Iterator[None]:
    """Yields after each frame. Ends early if cancelled, or if the keyframes have changed."""
    traces = dict(state.traces)
    state = replace(state, traces=traces)
    for span, run in work:
        if cancelled():
            return
        unsaved: dict[StoredFrame, Trace] = {}
        saved_at = time.monotonic()
        results = [] if known is None else known.setdefault((run.basis, run.direction), [])
        for frame, (rle, confidence) in zip(
            run.frames, _follow(project, run, tracker, results), strict=False
        ):
            trace = Trace(frame.id, span.object_id, run.direction, run.basis, rle, confidence)
            traces[frame.id, span.object_id, run.direction] = unsaved[frame] = trace
            is_last = frame is run.frames[-1]
            if is_last or cancelled() or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                guesses = dict(_guesses(state, span, unsaved, tracker.name))
                if not project.land(state, list(unsaved.values()), guesses) or cancelled():
                    return
                unsaved, saved_at = {}, time.monotonic()
            yield


def _follow(
    project: Project, run: Pass, tracker: ObjectTracker, results: list[tuple[Rle, float]]
) -> Iterator[tuple[Rle, float]]:
    """Each frame's mask and confidence. Unless `results` has enough, it is refilled as they are asked for."""
    if run.label.is_absent:
        yield from repeat((empty_rle(run.keyframe.height, run.keyframe.width), 1.0))
    elif len(results) >= len(run.frames):
        yield from results
    else:
        results.clear()
        track = tracker.follow(project.pixels(run.keyframe), Prompt(mask=run.label.mask()))
        for frame in run.frames:
            segment = track.step(project.pixels(frame))
            results.append((encode_rle(segment.mask()), segment.confidence))
            yield results[-1]


def _outdated_passes(state: ClipState, schedule: Schedule | None) -> Iterator[tuple[Span, Pass]]:
    """Those past the outer keyframes come first, as they lead to the frame that the person waits for."""
    for span in sorted(spans(state), key=lambda span: len(span.passes)):
        for run in span.passes:
            wanted = list(_wanted(state, span, run, schedule))
            if missing := [frame for frame in wanted if not run.trace(state, frame)]:
                yield span, replace(run, frames=run.frames[: run.steps_to(missing[-1])])


def _wanted(state: ClipState, span: Span, run: Pass, schedule: Schedule | None) -> Iterator[StoredFrame]:
    steps = 0
    for frame in run.frames:
        if is_protected(state, frame, span.object_id) or _keeps_import(state, span, frame):
            steps = 0
        else:
            steps += 1
            yield frame
            if schedule and len(span.passes) == 1 and steps == schedule.longest_gap_frames:
                trace = run.trace(state, frame)
                if run.direction == Direction.FORWARD or not trace or rle_area(trace.rle):
                    return
                schedule = None  # Nobody is asked about the frames before the object appears.


def _keeps_import(state: ClipState, span: Span, frame: StoredFrame) -> bool:
    """A correction replaces a detector's masks only nearby. Further off, they are as good as a long pass."""
    if (frame.id, span.object_id, Direction.IMPORTED) not in state.traces:
        return False
    return all(run.steps_to(frame) > _REPLACED_IMPORT_FRAMES for run in span.passes)


def _basis(state: ClipState, span: Span, frame: StoredFrame) -> str | None:
    """What the frame's mask should be made from, of the passes that have arrived."""
    arrived = " ".join([run.basis for run in span.passes if run.trace(state, frame)])
    if arrived and not _keeps_import(state, span, frame):
        return arrived
    return Direction.IMPORTED if (frame.id, span.object_id, Direction.IMPORTED) in state.traces else None


def _outdated_guesses(state: ClipState, author: str) -> dict[tuple[int, int], Guess | None]:
    return dict(guess for span in spans(state) for guess in _guesses(state, span, span.frames, author))


def _guesses(
    state: ClipState, span: Span, frames: Iterable[StoredFrame], author: str
) -> Iterator[tuple[tuple[int, int], Guess | None]]:
    for frame in frames:
        key, basis = (frame.id, span.object_id), _basis(state, span, frame)
        label = state.labels.get(key)
        if (label and label.is_protected) or basis == (label and label.basis):
            continue
        if basis == Direction.IMPORTED:
            imported = state.traces[*key, Direction.IMPORTED]
            yield key, Guess.imported(imported.rle, imported.confidence)
        elif basis and (found := candidates_in(state, span, frame)):
            yield key, Guess(found.rles[found.likeliest], author, found.uncertainty, basis)
        else:
            yield key, None
