"""Saving, choosing and reviewing masks."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, Field

from vcod.annotation import candidates
from vcod.arrays import Mask
from vcod.errors import VcodError
from vcod.masks import decode_rle
from vcod.project import Label, Origin, StoredFrame
from vcod.studio.context import Person, Shared

router = APIRouter()


class SentMask(BaseModel):
    """COCO's RLE."""

    size: tuple[int, int]
    counts: str

    def on(self, frame: StoredFrame) -> Mask:
        if self.size != (frame.height, frame.width):
            height, width = self.size
            raise VcodError(f"the mask is {width}×{height}, but the frame is {frame.width}×{frame.height}")
        return decode_rle({"size": list(self.size), "counts": self.counts})


class Edit(BaseModel):
    rle: SentMask
    revision: int
    """Of the label that it was drawn over, or 0."""
    origin: Origin = Origin.DRAWN
    keyframe: bool | None = None
    is_first_object: bool = False


class Verdict(BaseModel):
    # Without `fail_fast`, a few megabytes of faults take seconds and gigabytes to list.
    seen: list[tuple[int, int, int]] = Field(fail_fast=True)
    """Frame id, object id and revision."""
    comment: str = ""


class Absence(BaseModel):
    object_id: int
    revisions: list[tuple[int, int]] = Field(fail_fast=True)
    """Frame id and revision."""


@router.put("/frames/{frame_id}/labels/{object_id}", response_model=Any)
def save(context: Shared, person: Person, frame_id: int, object_id: int, edit: Edit) -> Label:
    project = context.project
    frame = project.frame(frame_id)
    mask = edit.rle.on(frame)
    if edit.is_first_object:
        with context.adding_object:
            if not context.project.state(frame.clip_id).objects:
                project.clips.add_object(frame.clip_id, by=person)
    return project.labels.save(
        frame_id,
        object_id,
        mask,
        by=person,
        revision=edit.revision,
        origin=edit.origin,
        keyframe=edit.keyframe,
    )


@router.delete("/frames/{frame_id}/labels/{object_id}")
def clear(context: Shared, person: Person, frame_id: int, object_id: int, revision: int) -> None:
    context.project.labels.clear(frame_id, object_id, by=person, revision=revision)


@router.get("/frames/{frame_id}/candidates/{object_id}")
def offer(context: Shared, frame_id: int, object_id: int) -> dict[str, Any] | None:
    found = candidates(context.project.state(context.project.frame(frame_id).clip_id), frame_id, object_id)
    if found is None:
        return None
    return {
        "rles": list(found.rles.values()),
        "likeliest": list(found.rles).index(found.likeliest),
        "is_two_way": found.is_two_way,
    }


@router.post("/absences")
def mark_absent(context: Shared, person: Person, absence: Absence) -> None:
    context.project.labels.mark_absent(absence.object_id, dict(absence.revisions), by=person)


@router.post("/approvals")
def approve(context: Shared, person: Person, verdict: Verdict) -> None:
    context.project.labels.approve(verdict.seen, by=person)


@router.post("/returns")
def send_back(context: Shared, person: Person, verdict: Verdict) -> None:
    context.project.labels.send_back(verdict.seen, verdict.comment, by=person)
