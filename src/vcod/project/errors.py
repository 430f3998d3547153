"""The failures that a caller may want to tell apart."""

from vcod.errors import VcodError
from vcod.project.records import Label


class NotFoundError(VcodError):
    """There is no such clip, frame or object, perhaps because someone has removed it."""


class SaveError(VcodError):
    """The disk or the database refused. Nothing was changed."""


class ConflictError(VcodError):
    """The edit was based on something that has changed since. Nothing was overwritten."""

    def __init__(self, message: str, theirs: Label | None = None) -> None:
        super().__init__(message)
        self.theirs = theirs
        """The label that is there now. To replace it after all, save again with its revision."""
