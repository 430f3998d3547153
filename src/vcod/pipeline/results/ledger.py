"""The record of every input that a results folder was ever given."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from vcod.media.listing import natural_key
from vcod.pipeline.inputs.found import Skipped
from vcod.reports.detect_files import JsonFile

Command: TypeAlias = Literal["detect", "track"]


class Entry(BaseModel):
    """One input. Whether its results are finished is in its clip's summary, which workers write."""

    source: str | None
    """Its absolute path when it was last given. Arrays have none."""
    command: Command = "detect"
    clip: str | None = None
    """The name of its results. An input that could not be opened has none."""
    digests: tuple[str, ...] = ()
    stamp: str = ""
    """These two are its `Content`. Version 1 folders recorded neither."""
    failure: str | None = None
    """Why the last attempt failed, in one line that names the input."""
    superseded: bool = False
    """Other content has since been given at its path."""


class Ledger(JsonFile):
    version: Literal[2] = 2
    """Of the results folder as a whole."""
    entries: list[Entry] = Field(default_factory=list)
    skipped: dict[str, dict[str, list[str]]] = Field(default_factory=dict)
    """The names of files that are not footage, by reason and then by folder."""

    def add_skipped(self, skipped: Skipped) -> None:
        folders, folder = self.skipped.setdefault(skipped.reason, {}), str(skipped.folder)
        folders[folder] = sorted({*folders.get(folder, ()), *skipped.names}, key=natural_key)
