"""Changing clips and their objects."""

import json
from collections.abc import Mapping
from itertools import count

from vcod.errors import VcodError
from vcod.masks import MAX_ID
from vcod.media.names import disk_key
from vcod.project import reading
from vcod.project.changes import Change, Row
from vcod.project.history import History
from vcod.project.records import Direction
from vcod.project.text import check_attribute_count, checked_attributes, checked_clip_name, optional_text


class Clips:
    """Each call is one undoable edit, which is on the disk when it returns."""

    def __init__(self, history: History) -> None:
        self._history = history

    def rename(self, clip_id: int, name: str, *, by: str) -> None:
        name = checked_clip_name(name)
        with self._history.editing(by, "rename") as change:
            reading.clip(change.connection, clip_id)
            if _owner_of(change, name) not in (None, clip_id):
                raise VcodError(f"another clip is named {name!r}")
            change.put("clips", {"id": clip_id, **_naming(name)})

    def assign(self, clip_id: int, assignee: str | None, *, by: str) -> None:
        with self._history.editing(by, "assign") as change:
            reading.clip(change.connection, clip_id)
            change.put("clips", {"id": clip_id, "assignee": optional_text(assignee, "a person's name")})

    def set_attributes(self, clip_id: int, attributes: Mapping[str, str | None], *, by: str) -> None:
        """Those not named stay as they are. None or an empty value removes one."""
        with self._history.editing(by, "set attributes") as change:
            merged = {**reading.clip(change.connection, clip_id).attributes, **checked_attributes(attributes)}
            kept = {name: value for name, value in merged.items() if value}
            check_attribute_count(len(kept))
            change.put("clips", {"id": clip_id, "attributes": json.dumps(kept)})

    def exclude(self, first_frame_id: int, last_frame_id: int, *, by: str, excluded: bool = True) -> None:
        """Leave a stretch out of propagation, progress and exports, or take it back in. Its labels stay."""
        with self._history.editing(by, "exclude" if excluded else "include") as change:
            ends = [reading.frame(change.connection, end) for end in sorted((first_frame_id, last_frame_id))]
            if ends[0].clip_id != ends[1].clip_id:
                raise VcodError(f"frames {ends[0].name} and {ends[1].name} are in different clips")
            for frame_id in range(ends[0].id, ends[1].id + 1):  # A clip's ids are consecutive.
                change.put("frames", {"id": frame_id, "excluded": excluded})

    def split(self, frame_id: int, *, by: str) -> int:
        """Start a new clip at this frame, with the same objects and attributes. Returns its id."""
        with self._history.editing(by, "split") as change:
            clip = reading.clip(change.connection, reading.frame(change.connection, frame_id).clip_id)
            frames = reading.frames(change.connection, clip.id)
            if frames[0].id == frame_id:
                raise VcodError(f"clip {clip.name!r} already starts at frame {frames[0].name}")
            # Splitting a data set keeps the clips of one source together.
            attributes = {"source": clip.name, **clip.attributes}
            change.put("clips", {"id": clip.id, "attributes": json.dumps(attributes)})
            new_id = put_clip(change, clip.name, clip.stills, attributes, clip.assignee)
            for object_id, category in reading.objects(change.connection, clip.id).items():
                change.put("objects", {"clip_id": new_id, "object_id": object_id, "category": category})
            for moved in range(frame_id, frames[-1].id + 1):
                change.put("frames", {"id": moved, "clip_id": new_id})
            return new_id

    def merge(self, clip_id: int, *, by: str) -> None:
        """Append the clip that follows this one in its source. Objects with the same id become one."""
        with self._history.editing(by, "merge") as change:
            connection = change.connection
            clip, last = reading.clip(connection, clip_id), reading.frames(connection, clip_id)[-1]
            first = change.get("frames", {"id": last.id + 1})
            if not first or first["file"].rpartition("/")[0] != last.file.rpartition("/")[0]:
                raise VcodError(f"no clip follows {clip.name!r} in its source")
            other, ours = reading.clip(connection, first["clip_id"]), reading.objects(connection, clip_id)
            for object_id, category in reading.objects(connection, other.id).items():
                if category and ours.get(object_id) not in (None, category):
                    raise VcodError(
                        f"object {object_id} is {ours[object_id]!r} in {clip.name!r} but {category!r} in"
                        f" {other.name!r}: give both one category first"
                    )
                row = {"object_id": object_id, "category": category or ours.get(object_id)}
                change.put("objects", {"clip_id": clip_id, **row})
                change.delete("objects", {"clip_id": other.id, **row})
            for frame in reading.frames(connection, other.id):
                change.put("frames", {"id": frame.id, "clip_id": clip_id})
            attributes = json.dumps({**other.attributes, **clip.attributes})
            change.put("clips", {"id": clip_id, "attributes": attributes})
            change.delete("clips", {"id": other.id})

    def remove(self, clip_id: int, *, by: str) -> None:
        """Its frames stay on the disk, for undo."""
        with self._history.editing(by, "remove clip") as change:
            reading.clip(change.connection, clip_id)
            for object_id in reading.objects(change.connection, clip_id):
                _remove_object(change, clip_id, object_id)
            for frame in reading.frames(change.connection, clip_id):
                change.delete("frames", {"id": frame.id})
            change.delete("clips", {"id": clip_id})

    def add_object(self, clip_id: int, category: str | None = None, *, by: str) -> int:
        """Returns its id."""
        with self._history.editing(by, "add object") as change:
            name, used = (
                reading.clip(change.connection, clip_id).name,
                reading.objects(change.connection, clip_id),
            )
            object_id = next(number for number in count(1) if number not in used)
            if object_id > MAX_ID:
                raise VcodError(f"clip {name!r} already has the {MAX_ID} objects that a clip can hold")
            _put_object(change, clip_id, object_id, category)
            return object_id

    def set_category(self, clip_id: int, object_id: int, category: str | None, *, by: str) -> None:
        with self._history.editing(by, "set category") as change:
            reading.check_object(change.connection, clip_id, object_id)
            _put_object(change, clip_id, object_id, category)

    def remove_object(self, clip_id: int, object_id: int, *, by: str) -> None:
        """From every frame."""
        with self._history.editing(by, "remove object") as change:
            reading.check_object(change.connection, clip_id, object_id)
            _remove_object(change, clip_id, object_id)


def put_clip(
    change: Change, name: str, stills: bool, attributes: Mapping[str, str], assignee: str | None = None
) -> int:
    """A new clip, with a counter after its name if that is taken."""
    names = (name if number == 1 else f"{name}_{number}" for number in count(1))
    free = next(option for option in names if _owner_of(change, option) is None)
    row = {"stills": stills, "attributes": json.dumps(dict(attributes)), "assignee": assignee}
    clip_id = change.next("clips")
    change.put("clips", {"id": clip_id, **_naming(free), **row})
    return clip_id


def _naming(name: str) -> Row:
    return {"name": name, "name_key": disk_key(name)}


def _owner_of(change: Change, name: str) -> int | None:
    row = change.connection.execute("SELECT id FROM clips WHERE name_key = ?", (disk_key(name),)).fetchone()
    return row and row["id"]


def _put_object(change: Change, clip_id: int, object_id: int, category: str | None) -> None:
    category = optional_text(category, "a category")
    change.put("objects", {"clip_id": clip_id, "object_id": object_id, "category": category})


def _remove_object(change: Change, clip_id: int, object_id: int) -> None:
    change.delete("objects", {"clip_id": clip_id, "object_id": object_id})
    for table in ("labels", "traces"):
        query = f"SELECT t.* FROM frames JOIN {table} t ON frame_id = id WHERE clip_id = ? AND object_id = ?"
        for row in change.connection.execute(query, (clip_id, object_id)).fetchall():
            if dict(row).get("direction") != Direction.SIGHTED:
                change.delete(table, dict(row))
