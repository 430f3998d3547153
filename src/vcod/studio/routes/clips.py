"""One clip: reading it, reshaping it, its objects, and undo."""

from typing import Annotated, Any, Literal, TypeAlias

from fastapi import APIRouter, Body, Query
from pydantic import BaseModel, field_validator

from vcod.annotation import Schedule, StepKind, next_step
from vcod.detection.drawing import object_colour
from vcod.project import Undone
from vcod.project.text import check_attribute_count, checked_attributes, optional_text
from vcod.studio.context import Person, Shared

router = APIRouter()

ClipFilter: TypeAlias = Annotated[int | None, Query(gt=0, lt=2**63)]


class Details(BaseModel):
    """What is left out stays as it is."""

    name: str | None = None
    assignee: str | None = None
    attributes: dict[str, str | None] = {}

    @field_validator("attributes", mode="before")
    @classmethod
    def _count_first(cls, attributes: object) -> object:
        if isinstance(attributes, dict):
            check_attribute_count(len(attributes))
        return attributes


class Stretch(BaseModel):
    first_frame_id: int
    last_frame_id: int
    excluded: bool = True


@router.get("/clips/{clip_id}")
def read(
    context: Shared, person: Person, clip_id: int, schedule: Schedule = Schedule.GUIDED, since: int = 0
) -> dict[str, Any]:
    """`frames` has those that changed after the version `since`, and `labels` all of the labels on them."""
    state, flagger = context.project.state(clip_id), context.flagger_of(clip_id)
    step = next_step(state, schedule, flagger=flagger)
    changed = [frame for frame, at in zip(state.frames, state.frame_versions, strict=True) if at > since]
    return {
        "clip": state.clip,
        "version": state.version,
        "frame_ids": (state.frames[0].id, state.frames[-1].id),
        "frames": changed,
        "objects": [
            {"id": number, "category": category, "colour": "#" + bytes(object_colour(number)).hex()}
            # The first stroke in a clip without objects makes object 1.
            for number, category in (state.objects or {1: None}).items()
        ],
        "has_objects": bool(state.objects),
        "labels": [label for frame in changed for label in state.labels_on(frame)],
        "step": step,
        # Masks that are about to be replaced are not worth a flag.
        "flags": [] if step.kind == StepKind.PROPAGATE else flagger(state),
        "history": context.project.history.peek(person, clip_id),
    }


@router.patch("/clips/{clip_id}")
def change(context: Shared, person: Person, clip_id: int, details: Details) -> None:
    # Checked first, so that a fault in one field leaves the others unchanged too.
    clips, attributes = context.project.clips, checked_attributes(details.attributes)
    assignee = optional_text(details.assignee, "a person's name")
    if details.name is not None:
        clips.rename(clip_id, details.name, by=person)
    if attributes:
        clips.set_attributes(clip_id, attributes, by=person)
    if "assignee" in details.model_fields_set:
        clips.assign(clip_id, assignee, by=person)


@router.delete("/clips/{clip_id}")
def remove(context: Shared, person: Person, clip_id: int) -> None:
    context.project.clips.remove(clip_id, by=person)


@router.post("/clips/{clip_id}/merge")
def merge(context: Shared, person: Person, clip_id: int) -> None:
    context.project.clips.merge(clip_id, by=person)


@router.post("/frames/{frame_id}/split")
def split(context: Shared, person: Person, frame_id: int) -> int:
    return context.project.clips.split(frame_id, by=person)


@router.post("/exclusions")
def exclude(context: Shared, person: Person, stretch: Stretch) -> None:
    context.project.clips.exclude(**stretch.model_dump(), by=person)


@router.post("/clips/{clip_id}/objects")
def add_object(context: Shared, person: Person, clip_id: int) -> int:
    return context.project.clips.add_object(clip_id, by=person)


@router.patch("/clips/{clip_id}/objects/{object_id}")
def set_category(
    context: Shared, person: Person, clip_id: int, object_id: int, category: Annotated[str, Body(embed=True)]
) -> None:
    context.project.clips.set_category(clip_id, object_id, category, by=person)


@router.delete("/clips/{clip_id}/objects/{object_id}")
def remove_object(context: Shared, person: Person, clip_id: int, object_id: int) -> None:
    context.project.clips.remove_object(clip_id, object_id, by=person)


@router.post("/history/{way}", response_model=Any)
def step_history(
    context: Shared, person: Person, way: Literal["undo", "redo"], clip: ClipFilter = None
) -> Undone | None:
    history = context.project.history
    return (history.undo if way == "undo" else history.redo)(person, clip)
