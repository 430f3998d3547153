"""From rows to records."""

import json
from collections import Counter, defaultdict
from sqlite3 import Connection, Row

from vcod.masks import Rle
from vcod.media.listing import natural_key
from vcod.project.errors import NotFoundError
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

_LABELS = "SELECT t.*, height, width FROM frames JOIN labels t ON frame_id = id WHERE "
# CROSS keeps SQLite to this order, so that it reads no mask of a frame that has not changed.
_DATED, _CHANGED = "frames CROSS JOIN frame_tallies d ON d.frame_id = id", "clip_id = ? AND version > ?"
_ON_CHANGED_FRAMES = (
    f"SELECT t.*, height, width FROM {_DATED} CROSS JOIN {{}} t ON t.frame_id = id WHERE {_CHANGED}"
)


def clip(connection: Connection, clip_id: int) -> StoredClip:
    return _clip(_one(connection, "clip", clip_id))


def frame(connection: Connection, frame_id: int) -> StoredFrame:
    return _frame(_one(connection, "frame", frame_id))


def frames(connection: Connection, clip_id: int) -> tuple[StoredFrame, ...]:
    rows = connection.execute("SELECT * FROM frames WHERE clip_id = ? ORDER BY id", (clip_id,))
    return tuple(map(_frame, rows))


def objects(connection: Connection, clip_id: int) -> dict[int, str | None]:
    query = "SELECT object_id, category FROM objects WHERE clip_id = ? ORDER BY object_id"
    return dict(connection.execute(query, (clip_id,)))


def check_object(connection: Connection, clip_id: int, object_id: int) -> None:
    if object_id not in objects(connection, clip_id):
        raise NotFoundError(f"clip {clip(connection, clip_id).name!r} has no object {object_id}")


def labels_on(connection: Connection, frame_id: int) -> dict[int, Label]:
    rows = connection.execute(_LABELS + "id = ? ORDER BY object_id", (frame_id,))
    return {row["object_id"]: _label(row) for row in rows}


def label(connection: Connection, frame_id: int, object_id: int) -> Label | None:
    row = connection.execute(_LABELS + "id = ? AND object_id = ?", (frame_id, object_id)).fetchone()
    return row and _label(row)


def state(connection: Connection, clip_id: int, with_traces: bool, earlier: ClipState | None) -> ClipState:
    """Given an `earlier` state of the clip, only the frames that have changed since are read."""
    now = versions(connection, clip_id)
    if earlier and earlier.version >= now[0]:
        return earlier
    since = (clip_id, earlier.version if earlier else 0)
    changed = {
        row["id"]: (_frame(row), row["version"])
        for row in connection.execute(f"SELECT frames.*, version FROM {_DATED} WHERE {_CHANGED}", since)
    }
    first, last = connection.execute(
        "SELECT min(id), max(id) FROM frames WHERE clip_id = ?", since[:1]
    ).fetchone()
    ids, known, labels, traces = range(first, last + 1), {}, {}, {}
    if earlier:
        pairs = zip(earlier.frames, earlier.frame_versions, strict=True)
        known = {pair[0].id: pair for pair in pairs if pair[0].id in ids and pair[0].id not in changed}
        labels = {key: found for key, found in earlier.labels.items() if key[0] in known}
        traces = {key: found for key, found in earlier.traces.items() if key[0] in known}
    for row in connection.execute(_ON_CHANGED_FRAMES.format("labels"), since):
        labels[row["frame_id"], row["object_id"]] = _label(row)
    for trace in map(
        _trace, connection.execute(_ON_CHANGED_FRAMES.format("traces"), since) if with_traces else ()
    ):
        traces[trace.frame_id, trace.object_id, trace.direction] = trace
    in_order, frame_versions = zip(*map((known | changed).get, ids), strict=True)
    return ClipState(
        clip(connection, clip_id),
        in_order,
        objects(connection, clip_id),
        labels,
        traces,
        *now,
        frame_versions,
    )


def versions(connection: Connection, clip_id: int) -> tuple[int, int]:
    clip(connection, clip_id)
    query = "SELECT version, keyframes_version FROM tallies WHERE clip_id = ?"
    return tuple(connection.execute(query, (clip_id,)).fetchone())


def progress(connection: Connection) -> list[ClipProgress]:
    rows = connection.execute("SELECT * FROM clips JOIN tallies ON clip_id = id")
    counts = ClipProgress.__match_args__[1:]
    found = (ClipProgress(_clip(row), *(row[name] for name in counts)) for row in rows)
    return sorted(found, key=lambda item: natural_key(item.clip.name))


def people(connection: Connection) -> list[PersonProgress]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    query = "SELECT author, reviewer, origin, review, count(*) FROM labels GROUP BY 1, 2, 3, 4"
    for author, reviewer, origin, review, number in connection.execute(query):
        if origin != Origin.MODEL:
            counts[author].update({origin: number, review: number})
        if reviewer:
            counts[reviewer]["reviewed"] += number
    query = (
        "SELECT assignee, approved = frames FROM clips JOIN tallies ON clip_id = id WHERE assignee NOTNULL"
    )
    for assignee, is_finished in connection.execute(query):
        counts[assignee].update(assigned=1, finished=is_finished)
    order = (
        Origin.DRAWN,
        Origin.CHOSEN,
        Review.APPROVED,
        Review.SENT_BACK,
        "reviewed",
        "assigned",
        "finished",
    )
    return [
        PersonProgress(name, *(counts[name][key] for key in order))
        for name in sorted(counts, key=natural_key)
    ]


def _one(connection: Connection, kind: str, number: int) -> Row:
    query = f"SELECT * FROM {kind}s WHERE id = ?"
    if not 0 < number < 2**63 or not (row := connection.execute(query, (number,)).fetchone()):
        raise NotFoundError(f"the project has no {kind} {number}")
    return row


def _clip(row: Row) -> StoredClip:
    return StoredClip(
        row["id"], row["name"], bool(row["stills"]), json.loads(row["attributes"]), row["assignee"]
    )


def _frame(row: Row) -> StoredFrame:
    fields = dict(zip(StoredFrame.__match_args__, row, strict=False))
    fields["excluded"] = bool(row["excluded"])
    return StoredFrame(**fields)


def _label(row: Row) -> Label:
    fields = dict(zip(row.keys()[:-3], row, strict=False))  # Without the parts of the RLE.
    fields.update(origin=Origin(row["origin"]), review=Review(row["review"]))
    fields.update(is_keyframe=bool(row["is_keyframe"]))
    return Label(**fields, rle=_rle(row))


def _trace(row: Row) -> Trace:
    direction = Direction(row["direction"])
    return Trace(row["frame_id"], row["object_id"], direction, row["basis"], _rle(row), row["confidence"])


def _rle(row: Row) -> Rle:
    return {"size": [row["height"], row["width"]], "counts": row["counts"]}
