import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.project.building import SHAPE, block, contents, draw
from vcod.errors import VcodError
from vcod.project import ConflictError, Direction, Origin, Project, Review, SaveError, schema
from vcod.project.database import DATABASE

# Three frames of 32×24, with the edits that the test below finds.
FIXTURE = Path(__file__).with_name("project-v2")

SAVING_FOR_EVER = """
import itertools, sys, numpy as np
from vcod.project import Project
project, frame = Project(sys.argv[1]), int(sys.argv[2])
revision = 0
for turn in itertools.count():
    mask = np.arange(24 * 32).reshape(24, 32) <= turn % 700
    revision = project.labels.save(frame, 1, mask, by="ana", revision=revision).revision
    print(revision, flush=True)
"""


def execute(folder, statement):
    with closing(sqlite3.connect(folder / DATABASE)) as connection:
        return connection.execute(statement).fetchall()


def test_a_released_project_opens_with_its_history(tmp_path):
    shutil.copytree(FIXTURE, tmp_path / "moved")
    with Project(tmp_path / "moved") as project:
        state = project.state(1)
        assert (state.clip.assignee, state.clip.attributes, state.objects) == (
            "ana",
            {"scene": "field"},
            {1: "crab"},
        )
        assert [frame.excluded for frame in state.frames] == [False, False, True]
        drawn, guessed = state.labels[1, 1], state.labels[2, 1]
        assert (drawn.mask() == block(3)).all() and drawn.review == Review.APPROVED
        assert guessed.origin == Origin.MODEL and (2, 1, Direction.FORWARD) in state.traces
        assert project.pixels(state.frames[0]).shape == (*SHAPE, 3)
        assert project.history.undo("rae").action == "approve"
        assert project.labels_on(1)[1].review == Review.PENDING
        assert [(clip.labelled, clip.approved, clip.keyframes) for clip in project.progress()] == [(2, 0, 1)]


def test_an_older_project_on_a_read_only_disk_is_read_and_left_as_it_is(tmp_path, monkeypatch):
    folder = shutil.copytree(FIXTURE, tmp_path / "archive")
    monkeypatch.setattr(schema, "MIGRATIONS", schema.MIGRATIONS | {3: "CREATE TABLE notes (text)"})
    monkeypatch.setattr("os.access", lambda path, _: path != folder)  # Permissions do not bind root.
    with Project(folder) as project:
        assert len(project.state(1).labels) == 2
        with pytest.raises(SaveError, match="readonly"):
            project.history.undo("rae")
    assert (folder / DATABASE).read_bytes() == (FIXTURE / DATABASE).read_bytes()


def test_a_migration_runs_once_and_wholly_or_not_at_all(tmp_path, monkeypatch):
    folder, released = shutil.copytree(FIXTURE, tmp_path / "old"), schema.MIGRATIONS
    monkeypatch.setattr(schema, "MIGRATIONS", released | {3: "CREATE TABLE notes (text); DROP TABLE missing"})
    with pytest.raises(SaveError):
        Project(folder)
    monkeypatch.setattr(schema, "MIGRATIONS", released | {3: "CREATE TABLE notes (text)"})
    for _ in range(2):
        with Project(folder) as project:
            assert len(project.state(1).labels) == 2
    monkeypatch.undo()
    with pytest.raises(VcodError, match=r"version 3 project.*upgrade vcod"):
        Project(folder)


def test_what_is_not_a_project_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(VcodError, match="not a labelling project"):
        Project(tmp_path)
    with pytest.raises(VcodError, match="already holds something else"):
        Project(tmp_path, create=True)
    (tmp_path / DATABASE).write_text("not a database" * 20)
    with pytest.raises(VcodError, match="not a database"):
        Project(tmp_path)


def test_odd_letters_in_the_path(tmp_path):
    with Project(tmp_path / "100% [é] 蟹?#", create=True) as project:
        assert (project.folder / DATABASE).is_file() and project.progress() == []


def test_a_frame_cannot_point_outside_the_project(project):
    with pytest.raises(VcodError, match="outside the project"):
        project.path_of(replace(project.frame(1), file="frames/../../secret.jpg"))


def test_killed_writers_lose_nothing_that_was_acknowledged(project):
    command = [sys.executable, "-c", SAVING_FOR_EVER, project.folder]
    writers = {frame: subprocess.Popen([*command, str(frame)], stdout=subprocess.PIPE) for frame in (1, 2, 3)}
    project.close()
    acknowledged = {}
    for frame, writer in writers.items():
        with writer:
            lines = [writer.stdout.readline() for _ in range(10)]
            writer.kill()
            acknowledged[frame] = max(map(int, [*lines, *writer.stdout]))
    with Project(project.folder) as reopened:
        assert all(reopened.labels_on(frame)[1].revision >= last for frame, last in acknowledged.items())
    assert execute(project.folder, "PRAGMA integrity_check") == [("ok",)]


def test_a_full_disk_is_reported_and_loses_nothing(project):
    noise = np.random.default_rng(0).random((200, *SHAPE)) < 0.5
    with project._database.reading() as connection:  # SQLite then fails as it does when the disk is full.
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(SaveError, match="disk is full"):
        for mask in noise:
            saved = contents(project)
            draw(project, 1, mask)
    project.close()
    assert contents(project) == saved
    assert draw(project, 1, block(0)).area_pixels == 36


def test_seven_editors_of_one_mask_lose_no_stroke(project):
    def add_pixels(row):
        column = 0
        while column < 5:
            seen = project.labels_on(1)[1]
            mask = seen.mask()
            mask[row, column] = True
            with suppress(ConflictError):
                project.labels.save(1, 1, mask, by=f"editor {row}", revision=seen.revision)
                column += 1

    draw(project, 1, block(20))
    with ThreadPoolExecutor(7) as pool:
        list(pool.map(add_pixels, range(7)))
    assert project.labels_on(1)[1].area_pixels == 36 + 7 * 5


def test_a_backup_is_one_moment_of_a_project_in_use(project, tmp_path):
    draw(project, 1, block(0))
    moment = contents(project)
    project.back_up(tmp_path / "copy", progress=lambda _, done, __: draw(project, 2, block(done)))
    shutil.rmtree(project.folder)
    with Project(tmp_path / "copy") as copy:
        assert contents(copy) == moment and copy.pixels(copy.frame(8)).shape == (*SHAPE, 3)
        assert copy.history.peek("ana") == ("draw", None)
    assert execute(tmp_path / "copy", "PRAGMA journal_mode") == [("wal",)]
