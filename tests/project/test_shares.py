import sqlite3
from contextlib import closing
from pathlib import PureWindowsPath
from types import SimpleNamespace

import psutil
import pytest

from tests.project.building import block, contents, draw, new_project
from vcod.errors import VcodError
from vcod.project import Project
from vcod.project.database import DATABASE
from vcod.project.shares import sqlite_uri


def mount(monkeypatch, folder):
    mounts = [
        *psutil.disk_partitions(all=True),
        SimpleNamespace(mountpoint=str(folder.resolve()), fstype="cifs"),
    ]
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: mounts)


def test_a_project_on_a_share_keeps_its_work_without_the_write_ahead_log(tmp_path, monkeypatch):
    with new_project(folder := tmp_path / "project") as project:
        before = contents(project)
        mount(monkeypatch, tmp_path)
        with pytest.raises(VcodError, match="network share, and is open elsewhere"):
            Project(folder)
    with Project(folder) as project, Project(folder) as colleague:
        assert contents(project) == before
        draw(project, 1, block(2))
        assert contents(colleague) == contents(project) != before
        assert not list(folder.glob("*-wal"))


def test_sqlite_takes_the_uri_of_a_windows_share(tmp_path):
    assert sqlite_uri(PureWindowsPath(r"\\nas\lab\a#1")) == "file:////nas/lab/a%231"
    if not tmp_path.drive:  # Here the first folder stands for the server.
        with closing(sqlite3.connect(sqlite_uri(PureWindowsPath(f"/{tmp_path}/{DATABASE}")), uri=True)):
            assert (tmp_path / DATABASE).exists()
