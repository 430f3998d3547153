"""Where one clip's results lie, and the summary from which the report is built."""

import hashlib
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel

from vcod.detection.postprocess.events import Event
from vcod.errors import VcodError
from vcod.files import replacing

# Hidden, so that no search for inputs or for predictions looks inside.
ASSETS = ".vcod"
_SUMMARY = "clip.json"


@dataclass(frozen=True)
class ClipFiles:
    out: Path
    name: str

    @property
    def masks(self) -> Path:
        return self.out / self.name

    @property
    def records(self) -> Path:
        return self.out / f"{self.name}.jsonl"

    @property
    def overlay(self) -> Path:
        return self.out / f"{self.name}.overlay.mp4"

    @property
    def assets(self) -> Path:
        # Names that differ only in case are one file on macOS and Windows.
        digest = hashlib.sha256(ascii(self.name.casefold()).encode())
        return self.out / ASSETS / digest.hexdigest()[:16]

    @property
    def summary(self) -> Path:
        return self.assets / _SUMMARY

    @property
    def poster(self) -> Path:
        return self.assets / "poster.jpg"

    @property
    def lock(self) -> Path:
        return self.assets / "lock"

    @property
    def work(self) -> Path:
        """What only an unfinished clip has."""
        return self.assets / "work"

    @property
    def staged(self) -> "ClipFiles":
        """Where new results are made. Once its summary is there they are whole, and only need moving."""
        return ClipFiles(self.work / "new", self.name)

    @property
    def journal(self) -> Path:
        return self.assets / "journal"

    @property
    def is_unfinished(self) -> bool:
        """Whether the PNGs in view are only some of a run's."""
        return self.staged.summary.exists() or (
            self.unfinished_records.exists() and not self.records.exists()
        )

    @property
    def unfinished_records(self) -> Path:
        return self.work / "records"

    @property
    def resume_state(self) -> Path:
        return self.work / "resume-state"

    def pngs(self) -> list[Path]:
        return list(self.masks.glob("*.[pP][nN][gG]"))

    def mask(self, frame_name: str) -> Path:
        return self.masks / f"{frame_name}.png"

    def thumbnail(self, event_index: int) -> Path:
        return self.assets / f"{event_index}.jpg"


class JsonFile(BaseModel):
    """One of the records in a results folder."""

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            return cls.model_validate(json.loads(path.read_bytes()))
        except ValueError as error:
            raise VcodError(
                f"{path} is damaged or from a newer vcod: choose another output folder"
            ) from error

    def save(self, path: Path) -> None:
        # Pydantic's own JSON refuses file names that are not UTF-8, as those from old archives may be.
        with replacing(path) as partial:
            partial.write_text(
                json.dumps(self.model_dump(), default=datetime.isoformat, sort_keys=True), encoding="ascii"
            )


class ClipSummary(JsonFile):
    """Saved before a new clip's first result, which marks its folder as results, and after its last."""

    version: Literal[1] = 1
    name: str
    source: str | None
    """The absolute path of the video, image or folder. Arrays have none."""
    captured: datetime | None = None
    """When the recording began, if the file says."""
    stills: bool = False
    job: str = ""
    """Equal for two attempts at the same work, so that the second may go on from the first."""
    digests: tuple[str, ...] = ()
    """Of the content of each of the source's files."""
    finished: bool = False
    has_overlay: bool = False
    frames: int = 0
    clock_seconds: float = 0
    """When the overlay video shows the last frame."""
    events: list[Event] = []
    """In the order in which they ended."""
    losses: list[str] = []
    """What could not be read."""


def all_clips(out: Path) -> list[ClipSummary]:
    """Every clip that a run has begun in `out`, by name."""
    return sorted(map(ClipSummary.load, out.glob(f"{ASSETS}/*/{_SUMMARY}")), key=lambda clip: clip.name)


def finished_clips(out: Path) -> list[ClipSummary]:
    """Every clip whose results are in `out`, whichever run made them."""
    return [clip for clip in all_clips(out) if clip.finished and ClipFiles(out, clip.name).records.exists()]
