"""Every write goes through a `Change`, which notes what it replaced and keeps the clips' tallies true."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from sqlite3 import Connection
from typing import Any, NamedTuple, TypeAlias

from vcod.masks import Rle
from vcod.masks.rle import rle_area
from vcod.project.database import Database
from vcod.project.records import Origin, Review, Trace
from vcod.project.schema import KEYS

Row: TypeAlias = dict[str, Any]

_TALLY = """
WITH listed AS (SELECT count(*) AS objects FROM objects WHERE clip_id = :clip),
by_frame AS (
    SELECT id, excluded, count(object_id) AS labels, total(is_keyframe) AS keyframes,
        total(review = 'approved') AS approved, total(review = 'sent-back') AS sent_back
    FROM frames LEFT JOIN labels ON frame_id = id WHERE clip_id = :clip GROUP BY id
)
REPLACE INTO tallies
SELECT :clip, min(id), objects, sum(NOT excluded), sum(excluded), sum(NOT excluded AND keyframes > 0),
    sum(NOT excluded AND labels = max(objects, 1)), sum(NOT excluded AND approved = max(objects, 1)),
    sum(NOT excluded AND sent_back > 0), :version,
    coalesce((SELECT keyframes_version FROM tallies WHERE clip_id = :clip AND NOT :moved), :version)
FROM by_frame, listed GROUP BY objects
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

    def get(self, table: str, key: Mapping[str, Any]) -> Row | None:
        row = self.connection.execute(f"SELECT * FROM {table} WHERE {_matching(table)}", key).fetchone()
        return row and dict(row)

    def put(self, table: str, row: Row) -> None:
        """Add a row, or change the given columns of the one with this key."""
        before = self.get(table, row)
        after = {**(before or {}), **row}
        if after != before:
            values = ", ".join(f":{column}" for column in after)
            updates = ", ".join(f"{column} = :{column}" for column in after)
            self.connection.execute(
                f"INSERT INTO {table} ({', '.join(after)}) VALUES ({values})"
                f" ON CONFLICT ({', '.join(KEYS[table])}) DO UPDATE SET {updates}",
                after,
            )
            self._note(RowChange(table, before, after))

    def delete(self, table: str, key: Mapping[str, Any]) -> None:
        if before := self.get(table, key):
            self.connection.execute(f"DELETE FROM {table} WHERE {_matching(table)}", key)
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
            if "frame_id" in row:
                frame = self.get("frames", {"id": row["frame_id"]})
                clip_id, moved = frame and frame["clip_id"], bool(row.get("is_keyframe"))
            else:
                clip_id, moved = row.get("clip_id") or row["id"], change.table != "clips"
            if clip_id:
                self.clips[clip_id] = moved or self.clips.get(clip_id, False)


@contextmanager
def changing(database: Database) -> Iterator[Change]:
    with database.writing() as connection:
        change = Change(connection)
        yield change
        for clip_id, moved in change.clips.items():
            connection.execute(_TALLY, {"clip": clip_id, "moved": moved, "version": change.next("revisions")})


def is_protected(label: Row | None) -> bool:
    return label is not None and (label["origin"], label["review"]) != (Origin.MODEL, Review.PENDING)


def _matching(table: str) -> str:
    return " AND ".join(f"{column} = :{column}" for column in KEYS[table])
