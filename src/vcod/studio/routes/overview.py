"""The whole project, and what is going on in it."""

from dataclasses import replace
from hashlib import sha256
from os import fsencode
from typing import Any

from fastapi import APIRouter

from vcod.datasets.converting import FORMATS
from vcod.datasets.model import VOCABULARIES
from vcod.media.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from vcod.media.names import usable_name
from vcod.studio.context import Person, Shared
from vcod.studio.routes.uploads import MAX_UPLOAD_BYTES

router = APIRouter()


@router.get("/project")
def describe(context: Shared) -> dict[str, Any]:
    folder = context.project.folder.resolve()
    return {
        "name": usable_name(folder.name),
        "key": sha256(fsencode(folder)).hexdigest()[:16],
        "people": [person.name for person in context.project.people()],
        "vocabularies": dict(VOCABULARIES),
        "formats": list(FORMATS),
        "suffixes": sorted(VIDEO_SUFFIXES | IMAGE_SUFFIXES),
        "max_upload_bytes": MAX_UPLOAD_BYTES,
    }


@router.get("/clips")
def list_clips(context: Shared, person: Person) -> dict[str, Any]:
    project = context.project
    return {"clips": project.progress(), "people": project.people(), "history": project.history.peek(person)}


@router.get("/pulse")
def pulse(
    context: Shared, person: Person, clip: int | None = None, frame: int | None = None
) -> dict[str, Any]:
    """What a page asks every second, to learn of progress and of other people's edits."""
    if frame is not None:
        context.note_presence(person, frame)
    # Jobs are copied before the version is read, so a finished job's work is never newer than the version.
    jobs = [replace(job) for job in context.jobs]
    return {
        "version": context.project.revision() if clip is None else context.project.version(clip),
        "jobs": jobs,
        "others": [{"name": name, "frame_id": place} for name, place in context.present() if name != person],
    }


@router.delete("/jobs/{job_id}")
def cancel(context: Shared, job_id: str) -> None:
    context.jobs.cancel(job_id)
