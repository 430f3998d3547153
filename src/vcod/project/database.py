"""Connections and transactions, for any number of threads and processes."""

import os
import shutil
import sqlite3
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from vcod.errors import VcodError
from vcod.files import replacing
from vcod.project import schema
from vcod.project.errors import SaveError
from vcod.project.shares import is_on_share, sqlite_uri

DATABASE = "vcod-project.sqlite"
_PATIENCE_SECONDS = 60


def is_project(folder: Path) -> bool:
    return (folder / DATABASE).is_file()


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._idle: list[sqlite3.Connection] = []
        # SQLite's writers wait by sleeping and asking again, which a lock spares those of one process.
        self._writer = threading.Lock()
        # Even a reader must write beside the database, unless it is told that nobody else will.
        self._is_frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        self._file = path
        self._is_shared = not self._is_frozen and is_on_share(path)
        try:
            if self._is_shared:
                self._leave_write_ahead_log()
            self._migrate()
        except BaseException:
            self.close()
            raise

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        """One consistent view, which on a local disk never waits for a writer."""
        try:
            with self._transaction("BEGIN") as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            raise VcodError(f"{self.path} cannot be read: {error}") from error

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """All of the block is on the disk when it ends, or none of it."""
        try:
            with self._writer, self._transaction("BEGIN IMMEDIATE") as connection:
                yield connection
        except sqlite3.OperationalError as error:
            is_disk = error.sqlite_errorcode & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
            cause = "the disk is full or failing" if is_disk else str(error)
            raise SaveError(
                f"not saved in {self.path.parent}: {cause}. Everything saved before is safe"
            ) from error

    def copy_to(self, path: Path) -> None:
        with self.reading() as source, replacing(path) as partial, closing(sqlite3.connect(partial)) as copy:
            try:
                source.backup(copy)
            except sqlite3.OperationalError as error:
                raise SaveError(f"{path} cannot be written: {error}") from error

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[sqlite3.Connection]:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = self._connect()
        try:
            with connection:
                connection.execute(begin)
                yield connection
        finally:
            self._idle.append(connection)

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            sqlite_uri(self._file) + ("?immutable=1" if self._is_frozen else ""),
            _PATIENCE_SECONDS,
            isolation_level=None,
            check_same_thread=False,
            uri=True,
        )
        connection.row_factory = sqlite3.Row
        connection.execute("PRAGMA synchronous = FULL")
        connection.execute("PRAGMA fullfsync = ON")  # Without it, macOS leaves the data in the drive's cache.
        return connection

    def _leave_write_ahead_log(self) -> None:
        """That log needs memory that all users share. The rollback journal needs only the share's locks."""
        if Path(f"{self.path}-wal").exists():
            raise VcodError(
                f"{self.path.parent} is on a network share, and is open elsewhere or was not closed: "
                "close it there, or copy the whole folder to a local disk and open it once"
            )
        with self.reading() as connection:
            self._missing_steps(connection)  # Another program's database is not ours to change.
        self._idle[-1].execute("PRAGMA journal_mode = DELETE")

    def _migrate(self) -> None:
        with self.reading() as connection:
            if not self._missing_steps(connection):
                return
        if self._is_frozen:  # An older project on a read-only disk is read from an upgraded copy.
            self.close()
            scratch = Path(tempfile.mkdtemp())
            weakref.finalize(self, shutil.rmtree, scratch, ignore_errors=True)
            self._file = shutil.copyfile(self.path, scratch / DATABASE)
            Database(self._file).close()
            return
        if not self._is_shared:
            self._idle[-1].execute("PRAGMA journal_mode = WAL")
        with self.writing() as connection:  # Another process may have got there first.
            for step in self._missing_steps(connection):
                for statement in step.split(";"):
                    connection.execute(statement)
            connection.execute(f"PRAGMA application_id = {schema.APPLICATION_ID}")
            connection.execute(f"PRAGMA user_version = {max(schema.MIGRATIONS)}")

    def _missing_steps(self, connection: sqlite3.Connection) -> list[str]:
        version, application, tables = connection.execute(
            "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_user_version, pragma_application_id"
        ).fetchone()
        if tables and application != schema.APPLICATION_ID:
            raise VcodError(f"{self.path} is another program's database")
        if version > max(schema.MIGRATIONS):
            raise VcodError(
                f"{self.path.parent} is a version {version} project, and this vcod reads up to version"
                f" {max(schema.MIGRATIONS)}: upgrade vcod"
            )
        if 0 < version < min(schema.MIGRATIONS):
            raise VcodError(f"{self.path.parent} is a version {version} project, which no release wrote")
        return [step for number, step in schema.MIGRATIONS.items() if number > version]
