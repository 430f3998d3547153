"""The work of the models: clicks at once, and the rest as jobs."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from vcod.annotation import Schedule, propagate
from vcod.masks import Box, encode_rle
from vcod.progress import Progress
from vcod.studio.context import Person, Shared
from vcod.studio.jobs import Job
from vcod.studio.routes.labels import SentMask
from vcod.tracking.prompts import Click

router = APIRouter()

MAX_CLICKS = 64


class Sight(BaseModel, allow_inf_nan=False):
    view: tuple[int, int, int, int] | None = None
    """The part of the frame that is on screen, as x, y, width and height."""


class Marks(Sight):
    clicks: list[tuple[float, float, bool]] = Field([], max_length=MAX_CLICKS)
    box: tuple[float, float, float, float] | None = None
    refining: SentMask | None = None


@router.post("/frames/{frame_id}/prepare")
def prepare(context: Shared, frame_id: int, sight: Sight) -> None:
    context.clicker.prepare(context.project, frame_id, sight.view and Box(*sight.view))


@router.post("/frames/{frame_id}/segment")
def segment(context: Shared, frame_id: int, marks: Marks) -> list[Any]:
    """The readings of the marks, likeliest first. Nothing is saved."""
    masks = context.clicker.segment(
        context.project,
        frame_id,
        [Click(*click) for click in marks.clicks],
        box=marks.box and Box(*marks.box),
        view=marks.view and Box(*marks.view),
        refining=marks.refining.on(context.project.frame(frame_id)) if marks.refining else None,
    )
    return [encode_rle(mask) for mask in masks]


@router.post("/clips/{clip_id}/propagate")
def start_propagating(
    context: Shared, person: Person, clip_id: int, schedule: Schedule = Schedule.GUIDED
) -> Job:
    def work(progress: Progress) -> None:
        propagate(context.project, clip_id, context.tracker, schedule=schedule, progress=progress)

    title = f"Propagating in {context.project.state(clip_id).clip.name}"
    return context.jobs.start("models", Job("propagate", title, person, clip_id), work)


@router.post("/clips/{clip_id}/scan")
def start_scanning(context: Shared, person: Person, clip_id: int) -> Job:
    def work(progress: Progress) -> dict[str, Any] | None:
        found = context.proposer.scan(context.project, clip_id, progress=progress)
        if found is None:
            return None
        return {
            "frame_id": found.frame_id,
            "rle": encode_rle(found.mask),
            "confidence": found.confidence,
        }

    title = f"Searching {context.project.state(clip_id).clip.name}"
    return context.jobs.start("models", Job("scan", title, person, clip_id), work)
