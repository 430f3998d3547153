"""The tables. A new version is one more entry in `MIGRATIONS`, and released entries never change."""

APPLICATION_ID = int.from_bytes(b"vcod")

_VERSION_2 = """
CREATE TABLE clips (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    name_key TEXT NOT NULL UNIQUE,
    stills INTEGER NOT NULL,
    attributes TEXT NOT NULL,
    assignee TEXT
);
CREATE TABLE frames (
    id INTEGER PRIMARY KEY,
    clip_id INTEGER NOT NULL,
    name TEXT NOT NULL,
    number INTEGER NOT NULL,
    time_seconds REAL,
    file TEXT NOT NULL UNIQUE,
    height INTEGER NOT NULL,
    width INTEGER NOT NULL,
    excluded INTEGER NOT NULL
);
CREATE INDEX frames_by_clip ON frames (clip_id);
CREATE TABLE objects (
    clip_id INTEGER NOT NULL,
    object_id INTEGER NOT NULL,
    category TEXT,
    PRIMARY KEY (clip_id, object_id)
);
CREATE TABLE labels (
    frame_id INTEGER NOT NULL,
    object_id INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    area_pixels INTEGER NOT NULL,
    origin TEXT NOT NULL,
    is_keyframe INTEGER NOT NULL,
    author TEXT NOT NULL,
    saved_at REAL NOT NULL,
    review TEXT NOT NULL,
    reviewer TEXT,
    reviewed_at REAL,
    comment TEXT,
    doubt REAL NOT NULL,
    basis TEXT NOT NULL,
    category TEXT,
    counts TEXT NOT NULL,
    PRIMARY KEY (frame_id, object_id)
);
CREATE INDEX labels_by_person ON labels (author, reviewer, origin, review);
CREATE TABLE traces (
    frame_id INTEGER NOT NULL,
    object_id INTEGER NOT NULL,
    direction TEXT NOT NULL,
    basis TEXT NOT NULL,
    confidence REAL NOT NULL,
    counts TEXT NOT NULL,
    PRIMARY KEY (frame_id, object_id, direction)
);
CREATE TABLE tallies (
    clip_id INTEGER PRIMARY KEY,
    first_frame_id INTEGER NOT NULL,
    objects INTEGER NOT NULL,
    frames INTEGER NOT NULL,
    excluded INTEGER NOT NULL,
    keyframes INTEGER NOT NULL,
    labelled INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    sent_back INTEGER NOT NULL,
    version INTEGER NOT NULL,
    keyframes_version INTEGER NOT NULL
);
CREATE TABLE edits (
    id INTEGER PRIMARY KEY,
    person TEXT NOT NULL,
    made_at REAL NOT NULL,
    action TEXT NOT NULL,
    clip_id INTEGER NOT NULL,
    undone INTEGER,
    changes TEXT NOT NULL
);
CREATE INDEX edits_by_person ON edits (person, undone);
CREATE TABLE counters (name TEXT PRIMARY KEY, value INTEGER NOT NULL);
-- With these, an edit costs as much as the frames that it touches, however long their clip is.
CREATE TABLE frame_tallies (
    frame_id INTEGER PRIMARY KEY,
    version INTEGER NOT NULL,
    labels INTEGER NOT NULL,
    keyframes INTEGER NOT NULL,
    approved INTEGER NOT NULL,
    sent_back INTEGER NOT NULL
);
INSERT INTO counters VALUES ('clips', 0), ('frames', 0), ('revisions', 0)
"""

MIGRATIONS = {2: _VERSION_2}
"""What makes each version of the one before. The first, 2, starts from an empty database."""

KEYS = {
    "clips": ("id",),
    "frames": ("id",),
    "objects": ("clip_id", "object_id"),
    "labels": ("frame_id", "object_id"),
    "traces": ("frame_id", "object_id", "direction"),
}
"""The primary keys of the tables that edits change."""
