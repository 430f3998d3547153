"""A labelling project."""

import shutil
from collections.abc import Mapping, Sequence
from contextlib import closing
from functools import lru_cache
from pathlib import Path
from sqlite3 import Connection
from typing import Self

from vcod.arrays import Pixels
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.images import read_image
from vcod.media.listing import list_entries
from vcod.progress import Progress, silent
from vcod.project import additions, reading
from vcod.project.additions import FRAMES, Guess, NewClip
from vcod.project.changes import changing
from vcod.project.clips import Clips
from vcod.project.database import DATABASE, Database, is_project
from vcod.project.history import History
from vcod.project.labels import Labels
from vcod.project.records import ClipProgress, ClipState, Label, PersonProgress, StoredFrame, Trace

REMEMBERED_CLIPS = 8


class Project:
    """Share one among threads, and open as many as you like from other processes.

    Read with its methods. Edit through `labels` and `clips`, and undo through `history`.

    Args:
        create: Make the project if the folder is new or empty.
    """

    def __init__(self, folder: PathLike, *, create: bool = False) -> None:
        self.folder = Path(folder).absolute()
        if not is_project(self.folder):
            if not create:
                raise VcodError(f"{folder} is not a labelling project: it has no {DATABASE}")
            _make_empty_folder(self.folder)
        self._database = Database(self.folder / DATABASE)
        self._latest_states = lru_cache(REMEMBERED_CLIPS)(lambda clip_id: list[ClipState]())
        self.history = History(self._database)
        self.labels, self.clips = Labels(self.history), Clips(self.history)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def progress(self) -> list[ClipProgress]:
        """Every clip, in the natural order of their names."""
        with self._database.reading() as connection:
            return reading.progress(connection)

    def people(self) -> list[PersonProgress]:
        with self._database.reading() as connection:
            return reading.people(connection)

    def state(self, clip_id: int, *, with_traces: bool = True) -> ClipState:
        """Asking again for one of the last few clips reads only what has changed in it."""
        with self._database.reading() as connection:
            if not with_traces:
                return reading.state(connection, clip_id, False, None)
            latest = self._latest_states(clip_id)
            latest[:] = [state := reading.state(connection, clip_id, True, next(iter(latest), None))]
            return state

    def version(self, clip_id: int) -> int:
        """`state(clip_id).version`, cheaply enough to poll."""
        with self._database.reading() as connection:
            return reading.versions(connection, clip_id)[0]

    def revision(self) -> int:
        """Rises with every change. Clips with a higher `version` have changed since."""
        with self._database.reading() as connection:
            return connection.execute("SELECT value FROM counters WHERE name = 'revisions'").fetchone()[0]

    def frame(self, frame_id: int) -> StoredFrame:
        with self._database.reading() as connection:
            return reading.frame(connection, frame_id)

    def labels_on(self, frame_id: int) -> dict[int, Label]:
        """By object id."""
        with self._database.reading() as connection:
            return reading.labels_on(connection, frame_id)

    def path_of(self, frame: StoredFrame) -> Path:
        """The frame's image. A project from elsewhere cannot point outside its own frames."""
        path = self.folder / frame.file
        if not path.resolve().is_relative_to(self.folder.resolve() / FRAMES):
            raise VcodError(f"{self.folder}: frame {frame.file} is outside the project")
        return path

    def pixels(self, frame: StoredFrame) -> Pixels:
        return read_image(self.path_of(frame))

    def has_source(self, key: str) -> bool:
        """Whether any clip's frames are in `frames/<key>`."""
        with self._database.reading() as connection:
            return _has_source(connection, key)

    def add_source(self, key: str, clips: Sequence[NewClip]) -> list[int]:
        """Add the clips of the images in `frames/<key>`, unless they are there. Returns the new ids."""
        with changing(self._database) as change:
            if _has_source(change.connection, key):
                return []
            return [additions.add_clip(change, clip) for clip in clips]

    def land(
        self, seen: ClipState, traces: Sequence[Trace], guesses: Mapping[tuple[int, int], Guess | None]
    ) -> bool:
        """Store a model's work, but never over a person's. A guess of None removes a model-labelled mask.

        Returns False, and stores nothing, if the clip's keyframes are no longer those in `seen`.
        """
        with changing(self._database) as change:
            if reading.versions(change.connection, seen.clip.id)[1] != seen.keyframes_version:
                return False
            additions.land(change, traces, guesses)
            return True

    def add_sightings(self, traces: Sequence[Trace]) -> None:
        """Store what the detector saw, which depends on no keyframe."""
        with changing(self._database) as change:
            additions.land(change, traces, {})

    def back_up(self, folder: PathLike, progress: Progress = silent) -> Path:
        """Copy the project as it is at this moment into a new or empty folder. Others can go on working."""
        target = Path(folder).absolute()
        if target.resolve().is_relative_to(self.folder.resolve()):
            raise VcodError(f"{folder} is inside the project: choose a place outside it")
        _make_empty_folder(target)
        # The database is copied first, so that it names no later frame, but is put in place last.
        unfinished = target / f".{DATABASE}"
        self._database.copy_to(unfinished)
        images = [path for path in (self.folder / FRAMES).glob("*/[!.]*") if not path.is_symlink()]
        for done, image in enumerate(images, 1):
            copy = target / image.relative_to(self.folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(image, copy)
            progress("Backing up", done, len(images))
        unfinished.replace(target / DATABASE)
        return target


def _has_source(connection: Connection, key: str) -> bool:
    query = "SELECT 1 FROM frames WHERE file > ? AND file < ?"  # "0" is the character after "/".
    with closing(connection.execute(query, (f"{FRAMES}/{key}/", f"{FRAMES}/{key}0"))) as rows:
        return rows.fetchone() is not None


def _make_empty_folder(folder: Path) -> None:
    if folder.is_file() or (folder.exists() and list_entries(folder)):
        raise VcodError(f"{folder} already holds something else: choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
