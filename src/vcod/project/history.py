"""Each person's undo and redo. Neither ever replaces what a person has done since."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from vcod.project import reading
from vcod.project.changes import Change, RowChange, changing, is_protected
from vcod.project.database import Database
from vcod.project.errors import ConflictError
from vcod.project.records import Label
from vcod.project.text import checked_person

_STRAYS = """
SELECT t.* FROM frames f JOIN labels t ON frame_id = id
WHERE {} = ? AND object_id NOT IN (SELECT object_id FROM objects WHERE clip_id = f.clip_id)
"""


@dataclass(frozen=True)
class Undone:
    """An edit that was undone or redone, and where to look for it."""

    action: str
    """Such as `draw` or `approve`."""
    clip_id: int
    frame_id: int | None
    object_id: int | None
    kept: tuple[Label, ...]
    """The labels that stayed as they are, because someone had changed them since."""


class History:
    """`clip_id` limits a call to the edits made in one clip."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def editing(self, by: str, action: str) -> Iterator[Change]:
        """A transaction that `by` can undo in one step."""
        person = checked_person(by)
        with changing(self._database) as change:
            yield change
            if change.rows:
                change.connection.execute("DELETE FROM edits WHERE person = ? AND undone NOTNULL", (person,))
                change.connection.execute(
                    "INSERT INTO edits (person, made_at, action, clip_id, changes) VALUES (?, ?, ?, ?, ?)",
                    (person, time.time(), action, min(change.clips), json.dumps(change.rows)),
                )

    def undo(self, by: str, clip_id: int | None = None) -> Undone | None:
        """Take back this person's latest edit, if there is one.

        If later work rests on all of it, this raises `ConflictError`, and the next call goes on to the
        edit before.
        """
        return self._step(by, clip_id, is_undo=True)

    def redo(self, by: str, clip_id: int | None = None) -> Undone | None:
        return self._step(by, clip_id, is_undo=False)

    def peek(self, by: str, clip_id: int | None = None) -> tuple[str | None, str | None]:
        """The actions that `undo` and `redo` would take up."""
        with self._database.reading() as connection:
            undo, redo = (_latest(connection, by, clip_id, is_undo) for is_undo in (True, False))
        return undo["action"] if undo else None, redo["action"] if redo else None

    def _step(self, by: str, clip_id: int | None, is_undo: bool) -> Undone | None:
        with changing(self._database) as change:
            connection = change.connection
            if not (edit := _latest(connection, by, clip_id, is_undo)):
                return None
            [saved] = connection.execute("SELECT changes FROM edits WHERE id = ?", (edit["id"],)).fetchone()
            rows = [RowChange(*row) for row in json.loads(saved)]
            connection.execute("SAVEPOINT attempt")
            try:
                applied, kept = _apply(change, _inverse(rows) if is_undo else rows)
            except ConflictError as error:
                connection.execute("ROLLBACK TO attempt")
                connection.execute("DELETE FROM edits WHERE id = ?", (edit["id"],))
                change.clips.clear()
                refusal = error
            else:
                order = change.next("revisions") if is_undo else None
                connection.execute(
                    "UPDATE edits SET undone = ?, changes = ? WHERE id = ?",
                    (order, json.dumps(_inverse(applied) if is_undo else applied), edit["id"]),
                )
                first = rows[0].row
                return Undone(
                    edit["action"],
                    edit["clip_id"],
                    first.get("frame_id"),
                    first.get("object_id"),
                    tuple(kept),
                )
        verb = "undone" if is_undo else "redone"
        raise ConflictError(f"“{edit['action']}” cannot be {verb}: {refusal}", refusal.theirs)


def _latest(
    connection: sqlite3.Connection, by: str, clip_id: int | None, is_undo: bool
) -> sqlite3.Row | None:
    which = "undone ISNULL ORDER BY id" if is_undo else "undone NOTNULL ORDER BY undone"
    theirs = "person = ? AND clip_id = coalesce(?, clip_id)"
    query = f"SELECT id, action, clip_id FROM edits WHERE {theirs} AND {which} DESC LIMIT 1"
    return connection.execute(query, (checked_person(by), clip_id)).fetchone()


def _inverse(rows: list[RowChange]) -> list[RowChange]:
    return [RowChange(table, after, before) for table, before, after in reversed(rows)]


def _apply(change: Change, rows: list[RowChange]) -> tuple[list[RowChange], list[Label]]:
    """Returns what was applied, and the labels in the way. An edit of more than labels is all or nothing."""
    is_divisible = all(row.table == "labels" for row in rows)
    applied, kept = [], []
    for wanted in rows:
        table, expected, target = wanted
        current = change.get(table, wanted.row)
        if table == "labels" and current != expected and (is_protected(current) or is_protected(expected)):
            theirs = reading.label(change.connection, wanted.row["frame_id"], wanted.row["object_id"])
            if not is_divisible:
                raise _changed(theirs)
            kept += [theirs] if theirs else []
            continue
        if table not in ("labels", "traces"):
            # Only the columns that the edit changed count, so that an assignment does not block a renaming.
            if expected and target and current:
                columns = [name for name in target if target[name] != expected[name]]
                expected, target = (
                    {**current, **{name: row[name] for name in columns}} for row in (expected, target)
                )
            if current != expected:
                raise _changed(None)
        try:
            change.put(table, target) if target else change.delete(table, wanted.row)
        except sqlite3.IntegrityError as error:
            raise ConflictError("another clip has that name or those frames now") from error
        applied.append(wanted)
    if not applied:
        raise _changed(kept[0] if kept else None)
    _clear_strays(change, applied)
    return applied, kept


def _clear_strays(change: Change, applied: list[RowChange]) -> None:
    """Nothing that a person made may be left without its clip, frame or object. A model's work just goes."""
    connection = change.connection
    for table, _, after in applied:
        if table == "labels" and after and not change.get("frames", {"id": after["frame_id"]}):
            raise ConflictError("its clip has been removed")
    if all(row.table == "labels" for row in applied):
        for frame_id in list(change.frame_ids):
            _clear(change, _STRAYS.format("id"), frame_id)
        return
    for table, before, after in applied:
        if table == "frames" and before and not after:
            _clear(change, "SELECT * FROM labels WHERE frame_id = ?", before["id"])
    for clip_id in list(change.clips):
        frames = reading.frames(connection, clip_id)
        if (frames or reading.objects(connection, clip_id)) and not change.get("clips", {"id": clip_id}):
            raise _changed(None)
        if frames and frames[-1].id - frames[0].id >= len(frames):
            raise _changed(None)
        _clear(change, _STRAYS.format("clip_id"), clip_id)


def _clear(change: Change, query: str, number: int) -> None:
    for row in map(dict, change.connection.execute(query, (number,)).fetchall()):
        if is_protected(row):
            raise ConflictError(f"a mask of {row['reviewer'] or row['author']}'s would lose its object")
        change.delete("labels", row)


def _changed(theirs: Label | None) -> ConflictError:
    who = theirs.reviewer or theirs.author if theirs else "someone"
    return ConflictError(f"{who} has changed it since", theirs)
