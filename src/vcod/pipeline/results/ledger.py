"""The record of every input that a results folder was ever given."""

import json
from pathlib import Path
from typing import Literal, TypeAlias

from pydantic import BaseModel

from vcod.errors import VcodError
from vcod.files import replacing
from vcod.media.listing import natural_key
from vcod.pipeline.inputs.found import Skipped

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


class Ledger(BaseModel):
    version: Literal[2] = 2
    """Of the results folder as a whole."""
    entries: list[Entry] = []
    skipped: dict[str, dict[str, list[str]]] = {}
    """The names of files that are not footage, by reason and then by folder."""

    @classmethod
    def load(cls, path: Path) -> "Ledger":
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except ValueError as error:
            raise VcodError(
                f"{path} is damaged or from a newer vcod: choose another output folder"
            ) from error

    def save(self, path: Path) -> None:
        self.entries.sort(key=lambda entry: (entry.source or "", entry.clip or "", entry.digests))
        # Pydantic's own JSON refuses file names that are not UTF-8, as those from old archives may be.
        with replacing(path) as partial:
            partial.write_text(json.dumps(self.model_dump(), sort_keys=True), encoding="ascii")

    def add_skipped(self, skipped: Skipped) -> None:
        folders, folder = self.skipped.setdefault(skipped.reason, {}), str(skipped.folder)
        folders[folder] = sorted({*folders.get(folder, ()), *skipped.names}, key=natural_key)
