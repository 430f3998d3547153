"""Exports are folders in the project's `exports`, which a browser can also download as ZIP files."""

import time
from collections.abc import Iterator
from io import RawIOBase
from itertools import count
from pathlib import Path
from typing import Any
from urllib.parse import quote
from zipfile import ZipFile

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from vcod.datasets import open_dataset
from vcod.datasets.converting import FORMATS, write_dataset
from vcod.errors import VcodError
from vcod.media.listing import list_entries, list_folders
from vcod.progress import Progress
from vcod.project import NotFoundError
from vcod.studio.context import Person, Shared, own_folder
from vcod.studio.jobs import Job

router = APIRouter()

_FOLDER = "exports"


@router.post("/exports")
def start_exporting(context: Shared, person: Person, to: str, unapproved: bool = False) -> Job:
    if to not in FORMATS:
        raise VcodError(f"unknown format {to!r}: choose from {', '.join(FORMATS)}")
    exports = own_folder(context.project, _FOLDER)

    def work(progress: Progress) -> dict[str, Any]:
        dataset = open_dataset(context.project.folder, unapproved=unapproved)
        folders = (exports / f"{to}-{time.strftime('%Y-%m-%d')}-{number}" for number in count(1))
        folder = next(option for option in folders if not option.exists())
        try:
            dropped = write_dataset(dataset, to, folder, progress)
        finally:
            if folder.exists() and not list_entries(folder):
                folder.rmdir()
        masks = sum(frame.labelled for _, frame in dataset.samples())
        return {"name": folder.name, "folder": _printable(folder), "frames": masks, "dropped": dropped}

    return context.jobs.start("files", Job("export", f"Exporting as {to}", person), work)


@router.get("/exports/{name}")
def download(context: Shared, name: str) -> StreamingResponse:
    exports = own_folder(context.project, _FOLDER)
    known = {folder.name: folder for folder in list_folders(exports)} if exports.is_dir() else {}
    if name not in known or known[name].is_symlink():
        raise NotFoundError(f"the project has no export named {name!r}")
    file_name = quote(f"{_printable(context.project.folder.resolve().name)}-{name}.zip", safe="")
    headers = {"content-disposition": f"attachment; filename*=UTF-8''{file_name}"}
    return StreamingResponse(_zipped(known[name]), headers=headers, media_type="application/zip")


class _Spool(RawIOBase):
    """A stream that cannot seek, which makes `ZipFile` write everything once and in order."""

    def __init__(self) -> None:
        self.chunks: list[bytes] = []

    def write(self, data: Any) -> int:
        self.chunks.append(bytes(data))
        return len(self.chunks[-1])

    def take(self) -> bytes:
        chunks, self.chunks = self.chunks, []
        return b"".join(chunks)


def _zipped(folder: Path) -> Iterator[bytes]:
    """One file at a time, so a data set of any size needs neither memory nor a second copy."""
    spool, top = _Spool(), folder.resolve()
    with ZipFile(spool, "w", strict_timestamps=False) as archive:
        for path in folder.rglob("*"):
            if path.resolve().is_relative_to(top):
                archive.write(path, path.relative_to(folder))
                yield spool.take()
    yield spool.take()


def _printable(path: Path | str) -> str:
    return str(path).encode(errors="replace").decode()
