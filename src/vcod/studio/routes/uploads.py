"""Adding footage from a browser: files go into a batch, which is then imported and deleted."""

import os
import shutil
import time
from functools import partial
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import anyio
import fastapi
from fastapi import APIRouter, Request
from starlette.requests import ClientDisconnect

from vcod.api.project import import_inputs
from vcod.errors import VcodError
from vcod.files import replacing
from vcod.media.listing import IMAGE_SUFFIXES, VIDEO_SUFFIXES, list_entries
from vcod.media.names import usable_name
from vcod.media.source import DEFAULT_FPS
from vcod.progress import Progress
from vcod.project import NotFoundError, Project, SaveError
from vcod.studio.context import Person, Shared, own_folder
from vcod.studio.jobs import Job

MAX_UPLOAD_BYTES = 64_000_000_000
router = APIRouter(max_body_size=MAX_UPLOAD_BYTES)

Batch: TypeAlias = Annotated[str, fastapi.Path(pattern=r"^[0-9a-z]{8,40}$")]
"""Chosen by the caller."""

_FOLDER = ".uploads"
_STALE_SECONDS = 24 * 3600
_SPARE_BYTES = 100_000_000  # So that an upload never leaves the disk too full to save an edit.


@router.put("/uploads/{batch}")
async def upload(context: Shared, request: Request, batch: Batch, name: str) -> None:
    """The body is the file, which goes to the disk as it arrives."""
    suffix = Path(name).suffix.lower()
    if suffix not in VIDEO_SUFFIXES | IMAGE_SUFFIXES:
        raise VcodError(f"{name} is not a video or a picture that vcod reads")
    if name != usable_name(Path(name).name) or not set(name).isdisjoint("\\\0"):
        raise VcodError(f"{name!r} is not a plain file name")
    room = shutil.disk_usage(context.project.folder).free - _SPARE_BYTES
    no_room = SaveError(f"the project's disk has no room for {name}")
    if int(request.headers.get("content-length", 0)) > room:
        raise no_room
    # Pictures go together, as the frames of one clip.
    path = _folder(context.project, batch) / ("pictures" if suffix in IMAGE_SUFFIXES else "") / name
    if path.exists():
        raise VcodError(f"two files are named {name}: add them one at a time")
    try:
        with replacing(path) as partial_path:
            async with await anyio.open_file(partial_path, "wb") as file:
                async for chunk in request.stream():
                    if (room := room - len(chunk)) < 0:
                        raise no_room
                    await file.write(chunk)
    except ClientDisconnect as error:
        raise VcodError(f"the upload of {name} was cut short") from error


@router.delete("/uploads/{batch}")
def discard(context: Shared, batch: Batch) -> None:
    shutil.rmtree(_folder(context.project, batch), ignore_errors=True)


@router.post("/uploads/{batch}/import")
def start_importing(
    context: Shared,
    person: Person,
    batch: Batch,
    fps: Annotated[float, fastapi.Query(gt=0, le=1000)] = DEFAULT_FPS,
    cut: bool = True,
    stills: bool = False,
) -> Job:
    folder = _folder(context.project, batch)
    if not folder.is_dir() or not (inputs := list_entries(folder)):
        raise NotFoundError(f"nothing has been uploaded to batch {batch}")

    def work(progress: Progress) -> dict[str, Any]:
        found = import_inputs(context.project, inputs, fps=fps, stills=stills, cut=cut, progress=progress)
        failures = [failure.message.replace(f"{folder}{os.sep}", "") for failure in found.failures]
        return {"clip_ids": found.clip_ids, "skipped": found.skipped, "failures": failures}

    job = Job("import", f"Adding {inputs[0].name}" + " and others" * (len(inputs) > 1), person)
    return context.jobs.start("files", job, work, partial(discard, context, batch))


def remove_stale_uploads(project: Project) -> None:
    """A server that was killed leaves them. Recent ones may belong to another that is running."""
    for batch in _folder(project, "").glob("*"):
        if time.time() - batch.lstat().st_mtime > _STALE_SECONDS:
            shutil.rmtree(batch, ignore_errors=True)


def _folder(project: Project, batch: str) -> Path:
    return own_folder(project, _FOLDER) / batch
