"""What the routes share: one project, its models and its jobs."""

import threading
import time
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Annotated, TypeAlias
from urllib.parse import unquote

from fastapi import Depends, Header, Request

from vcod.annotation import Clicker, Flagger, Proposer, Tracker
from vcod.errors import VcodError
from vcod.project import Project
from vcod.project.store import REMEMBERED_CLIPS
from vcod.project.text import checked_person
from vcod.studio.jobs import Jobs

_PRESENCE_SECONDS = 5


class Context:
    """No model is loaded until it is first used."""

    def __init__(self, project: Project, weights: str = "small", device: str = "auto") -> None:
        self.project, self.jobs = project, Jobs()
        self.clicker, self.tracker = Clicker(device=device), Tracker(device=device)
        self.proposer = Proposer(weights=weights, device=device)
        self.adding_object = threading.Lock()
        self.flagger_of = lru_cache(REMEMBERED_CLIPS)(lambda clip_id: Flagger())
        self._places: dict[str, tuple[int, float]] = {}

    def note_presence(self, person: str, frame_id: int) -> None:
        self._places[person] = (frame_id, time.monotonic())

    def present(self) -> Iterator[tuple[str, int]]:
        """Who has a frame open, and which."""
        for person, (frame_id, seen) in self._places.copy().items():
            if time.monotonic() - seen < _PRESENCE_SECONDS:
                yield person, frame_id


def own_folder(project: Project, name: str) -> Path:
    """A folder of the studio's in the project. One from elsewhere could hold a link that leads out of it."""
    folder = project.folder / name
    if folder.is_symlink():
        raise VcodError(f"{folder} is a link, which the studio does not follow: remove it")
    return folder


async def _context(request: Request) -> Context:
    return request.app.state.context


async def _person(x_person: Annotated[str, Header()]) -> str:
    """The header is percent-encoded, since headers cannot hold every letter."""
    return checked_person(unquote(x_person))


Shared: TypeAlias = Annotated[Context, Depends(_context)]
Person: TypeAlias = Annotated[str, Depends(_person)]
