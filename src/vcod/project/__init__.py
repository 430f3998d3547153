"""The labelling store: a folder with a SQLite database and its frames."""

from vcod.project.database import is_project
from vcod.project.errors import ConflictError, NotFoundError, SaveError
from vcod.project.history import Undone
from vcod.project.records import (
    ClipProgress,
    ClipState,
    Direction,
    Label,
    Origin,
    PersonProgress,
    Review,
    StoredClip,
    StoredFrame,
    Trace,
)
from vcod.project.store import Project

__all__ = [
    "ClipProgress",
    "ClipState",
    "ConflictError",
    "Direction",
    "Label",
    "NotFoundError",
    "Origin",
    "PersonProgress",
    "Project",
    "Review",
    "SaveError",
    "StoredClip",
    "StoredFrame",
    "Trace",
    "Undone",
    "is_project",
]
