"""Scoring every run in one pass over the ground truth, on all cores."""

import logging
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

from vcod.concurrency import parallel_map
from vcod.datasets.model import Sample
from vcod.evaluation.boxes import score_boxes
from vcod.evaluation.frame import FrameScores, MaskScorer
from vcod.evaluation.predictions import Run
from vcod.evaluation.protocols import Protocol
from vcod.evaluation.selection import Selection
from vcod.evaluation.sheet import ScoreSheet
from vcod.masks import object_ids
from vcod.media.images import image_size
from vcod.progress import Progress, silent, with_progress

_log = logging.getLogger(__name__)

_Scores: TypeAlias = dict[int | None, list[FrameScores]]
"""By object, one for each run."""


class _FrameToScore(NamedTuple):
    clip: str
    position: int
    sample: Sample
    object_ids: Sequence[int | None]
    """None stands for all objects as one."""


def score_runs(
    selection: Selection, runs: Sequence[Run], protocol: Protocol, progress: Progress = silent
) -> list[ScoreSheet]:
    """A sheet for each run, all with the same rows."""
    sheets = [ScoreSheet(protocol) for _ in runs]
    scored = parallel_map(lambda job: (job, _score(job, runs, protocol)), _jobs(selection, runs, protocol))
    for job, scores in with_progress(scored, "Scoring", selection.frame_count, progress):
        for object_id, of_runs in scores.items():
            for sheet, frame_scores in zip(sheets, of_runs, strict=True):
                sheet.add(job.clip, job.sample.name, frame_scores, object_id)
    for run in runs:
        run.warn_if_faint()
    return sheets


def _jobs(selection: Selection, runs: Sequence[Run], protocol: Protocol) -> Iterator[_FrameToScore]:
    for clip in selection.clips:
        ids: Sequence[int | None] = [None]
        if protocol.averaging == "objects" and not clip.stills:
            shown = parallel_map(lambda frame: object_ids(frame.read_instances()), clip.labelled_frames)
            present = {object_id for of_frame in shown for object_id in of_frame}
            if len(present) > 1:
                if plain := next((run for run in runs if not run.holds_ids(clip.name)), None):
                    _log.warning("%s has no object ids, so %s's objects count as one.", plain.root, clip.name)
                else:
                    ids = sorted(present)
        for position, sample in enumerate(selection.frames[clip.name]):
            yield _FrameToScore(clip.name, position, sample, ids)


def _score(job: _FrameToScore, runs: Sequence[Run], protocol: Protocol) -> _Scores:
    sample = job.sample
    predictions = [run.read(run.files[job.clip][job.position]) for run in runs]
    if not sample.labelled:
        boxes = sample.read_boxes().values()
        shape = image_size(sample.image) if sample.image else None
        scores = [score_boxes(p.probability(), boxes, shape or p.pixels.shape, protocol) for p in predictions]
        return {None: scores}
    instances = None if job.object_ids == [None] else sample.read_instances()
    by_object = {}
    for object_id in job.object_ids:
        score = MaskScorer(sample.read_mask() if instances is None else instances == object_id, protocol)
        by_object[object_id] = [score(predicted.probability(object_id)) for predicted in predictions]
    return by_object
