"""Every write goes through a `Change`, which notes what it replaced and keeps the tallies true."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from sqlite3 import Connection
from typing import Any, NamedTuple, TypeAlias

from vcod.masks import Rle
from vcod.masks.rle import rle_area
from vcod.project.database import Database
from vcod.project.records import Origin, Review, Trace
from vcod.project.schema import KEYS

Row: TypeAlias = dict[str, Any]

_MATCHING = {table: " AND ".join(f"{column} = :{column}" for column in key) for table, key in KEYS.items()}
_TALLY_FRAME = """
REPLACE INTO frame_tallies
SELECT :frame, :version, count(*), total(is_keyframe), total(review = 'approved'), total(review = 'sent-back')
FROM labels WHERE frame_id = :frame
"""
_TALLY_CLIP = """
WITH listed AS (SELECT count(*) AS objects FROM objects WHERE clip_id = :clip)
REPLACE INTO tallies
SELECT :clip, min(id), objects, sum(NOT excluded), sum(excluded), sum(NOT excluded AND keyframes > 0),
    sum(NOT excluded AND labels = max(objects, 1)), sum(NOT excluded AND approved = max(objects, 1)),
    sum(NOT excluded AND sent_back > 0), :version,
    coalesce((SELECT keyframes_version FROM tallies WHERE clip_id = :clip AND NOT :moved), :version)
FROM listed, frames JOIN frame_tallies ON frame_id = id WHERE clip_id = :clip GROUP BY objects
"""


class RowChange(NamedTuple):
    table: str
    before: Row | None
    after: Row | None

    @property
    def row(self) -> Row:
        return self.after or self.before or {}


class Change:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.rows: list[RowChange] = []
        self.clips: dict[int, bool] = {}
        """The clips that changed, and whether their keyframes, frames or objects did."""
        self.frame_ids: set[int] = set()
        """The frames that changed, or whose labels or traces did."""

    def get(self, table: str, key: Mapping[str, Any]) -> Row | None:
        row = self.connection.execute(f"SELECT * FROM {table} WHERE {_MATCHING[table]}", key).fetchone()
        return row and dict(zip(row.keys(), row, strict=True))

    def put(self, table: str, row: Row) -> None:
        """Add a row, or change the given columns of the one with this key."""
        before = self.get(table, row)
        after = {**(before or {}), **row}
        if after != before:
            self.connection.execute(_upsert(table, *after), tuple(after.values()))
            self._note(RowChange(table, before, after))

    def delete(self, table: str, key: Mapping[str, Any]) -> None:
        if before := self.get(table, key):
            self.connection.execute(f"DELETE FROM {table} WHERE {_MATCHING[table]}", key)
            self._note(RowChange(table, before, None))

    def put_label(
        self, frame_id: int, object_id: int, rle: Rle, origin: Origin, author: str, **others: Any
    ) -> None:
        """A new version, which nobody has reviewed unless `others` say so."""
        key = {"frame_id": frame_id, "object_id": object_id}
        row = {
            "revision": self.next("revisions"),
            "counts": rle["counts"],
            "area_pixels": rle_area(rle),
            "origin": origin,
            "author": author,
            "saved_at": time.time(),
            "review": Review.PENDING,
        }
        blank = {"is_keyframe": False, "reviewer": None, "reviewed_at": None, "comment": None, "doubt": 0.0}
        category = (self.get("labels", key) or {}).get("category")
        self.put("labels", {**key, **row, **blank, "basis": "", "category": category, **others})

    def put_trace(self, trace: Trace) -> None:
        columns = (*KEYS["traces"], "basis", "confidence")
        self.put(
            "traces", {"counts": trace.rle["counts"], **{name: getattr(trace, name) for name in columns}}
        )

    def next(self, counter: str) -> int:
        """A number that is never given again, so that what is undone can always come back under it."""
        query = "UPDATE counters SET value = value + 1 WHERE name = ? RETURNING value"
        return self.connection.execute(query, (counter,)).fetchall()[0][0]

    def _note(self, change: RowChange) -> None:
        self.rows.append(change)
        for row in filter(None, (change.before, change.after)):
            frame_id = row.get("id" if change.table == "frames" else "frame_id")
            moved = bool(row.get("is_keyframe"))
            is_news = moved or frame_id not in self.frame_ids
            if "frame_id" not in row:
                self._note_clip(row.get("clip_id") or row["id"], moved=change.table != "clips")
            elif is_news and (frame := self.get("frames", {"id": frame_id})):
                self._note_clip(frame["clip_id"], moved)
            if frame_id:
                self.frame_ids.add(frame_id)

    def _note_clip(self, clip_id: int, moved: bool) -> None:
        self.clips[clip_id] = moved or self.clips.get(clip_id, False)


@contextmanager
def changing(database: Database) -> Iterator[Change]:
    with database.writing() as connection:
        change = Change(connection)
        yield change
        if change.clips:
            version = change.next("revisions")
            connection.executemany(_TALLY_FRAME, ({"frame": i, "version": version} for i in change.frame_ids))
            for clip_id, moved in change.clips.items():
                connection.execute(_TALLY_CLIP, {"clip": clip_id, "moved": moved, "version": version})


def is_protected(label: Row | None) -> bool:
    return label is not None and (label["origin"], label["review"]) != (Origin.MODEL, Review.PENDING)


@cache
def _upsert(table: str, *columns: str) -> str:
    updates = ", ".join(f"{column} = excluded.{column}" for column in columns)
    return (
        f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"
        f" ON CONFLICT ({', '.join(KEYS[table])}) DO UPDATE SET {updates}"
    )
