"""The labelling store: a folder with a SQLite database and its frames."""

from vcod.project.database import is_project
from vcod.project.errors import ConflictError, NotFoundError, SaveError
from vcod.project.history import Undone
from vcod.project.records import (
    Clip,
    ClipProgress,
    ClipState,
    Direction,
    Frame,
    Label,
    Origin,
    PersonProgress,
    Review,
    Trace,
)
from vcod.project.store import Project

__all__ = [
    "Clip",
    "ClipProgress",
    "ClipState",
    "ConflictError",
    "Direction",
    "Frame",
    "Label",
    "NotFoundError",
    "Origin",
    "PersonProgress",
    "Project",
    "Review",
    "SaveError",
    "Trace",
    "Undone",
    "is_project",
]
