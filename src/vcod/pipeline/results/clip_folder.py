"""One clip's files in a results folder. New results replace finished ones only once they are whole."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import ValidationError

from vcod.detection.records import read_records
from vcod.files import remove_partial_files
from vcod.pipeline.jobs import ClipError, ClipJob
from vcod.pipeline.results.journal import Journal
from vcod.reports.detect_files import ClipFiles, ClipSummary

logger = logging.getLogger(__name__)


class ClipFolder:
    """Results are written into `files.staged`, and `publish` and `commit` move them from there."""

    def __init__(self, files: ClipFiles) -> None:
        self.files = files

    @contextmanager
    def holding(self, job: ClipJob) -> Iterator[None]:
        """The sole right to the files. Waits for any other run that has it."""
        files, lock, label = self.files, FileLock(self.files.lock), job.source.path or self.files.name
        try:
            lock.acquire(blocking=False)
        except Timeout:
            logger.info("%s: waiting for another run that is writing its results", label)
            lock.acquire()
        try:
            if not files.summary.exists():
                for path in filter(Path.exists, [files.records, files.overlay, *files.pngs()]):
                    raise ClipError(
                        f"{label}: its results would replace {path}: choose another output folder"
                    )
            self.commit()
            yield
        except PermissionError as error:  # On Windows, a player that shows the overlay is enough.
            locked = error.filename2 or error.filename
            raise ClipError(f"{label}: {locked} is open in another program or read-only") from error
        finally:
            lock.release()

    def settled_summary(self) -> ClipSummary | None:
        """The summary, after ending any commit that a kill cut short. For those who hold no lock."""
        if self.files.staged.summary.exists():
            with suppress(Timeout, PermissionError), FileLock(self.files.lock, blocking=False):
                self.commit()
        return self._summary()

    def finished_summary(self, job: ClipJob, *, needs_pngs: bool) -> ClipSummary | None:
        """That of an earlier run, if it did this very job and all its results are still there."""
        files, summary = self.files, self._summary()
        if not (summary and summary.finished and summary.job == job.name) or needs_pngs > summary.has_overlay:
            return None
        if not has_frames(files, files.records, summary, with_pngs=needs_pngs):
            return None
        return summary if files.overlay.exists() or not needs_pngs else None

    def begin(self, summary: ClipSummary) -> bool:
        """Start afresh. Returns whether PNGs may be published early, with no finished ones to spoil."""
        files, earlier = self.files, self._summary()
        self.remove_work()
        files.staged.masks.mkdir(parents=True)
        if earlier and earlier.finished and files.records.exists():
            return False
        summary.save(files.summary)
        self._journal.keep_only(())
        return True

    def publish(self, frame_name: str) -> None:
        """Move one staged PNG into view."""
        self._journal.place(self.files.staged.mask(frame_name), self.files.mask(frame_name))

    def commit(self) -> None:
        """Move staged results into place, if their summary shows that they are whole. It may be repeated."""
        files, staged = self.files, self.files.staged
        if not staged.summary.exists():
            return
        summary = ClipSummary.load(staged.summary)
        records = staged.records if staged.records.exists() else files.records
        frames = [record.frame for record in read_records(records)] if summary.has_overlay else []
        for name in frames:
            if staged.mask(name).exists():
                self.publish(name)
        if staged.overlay.exists():
            self._journal.place(staged.overlay, files.overlay)
        pictures = {files.poster, *map(files.thumbnail, range(len(summary.events)))}
        for picture in set(files.assets.glob("*.jpg")) - pictures:
            picture.unlink()
        for picture in staged.assets.glob("[!.]*.jpg"):
            picture.replace(files.assets / picture.name)
        summary.save(files.summary)
        if staged.records.exists():
            self._journal.place(staged.records, files.records)  # Last, so that it vouches for the rest.
        self._journal.keep_only(
            {files.records, *map(files.mask, frames), *[files.overlay] * summary.has_overlay}
        )
        with suppress(OSError):  # It stays unless it is empty.
            files.masks.rmdir()
        self.remove_work()

    def remove_work(self) -> None:
        self.files.staged.summary.unlink(missing_ok=True)  # First, or a part could pass for the whole.
        if self.files.work.exists():
            shutil.rmtree(self.files.work)
        remove_partial_files(self.files.assets)

    def _summary(self) -> ClipSummary | None:
        return ClipSummary.load(self.files.summary) if self.files.summary.exists() else None

    @cached_property
    def _journal(self) -> Journal:
        return Journal(self.files.out, self.files.journal)


def has_frames(files: ClipFiles, records: Path, summary: ClipSummary, *, with_pngs: bool) -> bool:
    """Whether as many records as the summary counts are there, and their PNGs in `files`."""
    with suppress(FileNotFoundError, ValidationError):
        names = [one.frame for _, one in zip(range(summary.frames), read_records(records), strict=False)]
        return len(names) == summary.frames and all(files.mask(name).exists() for name in names if with_pngs)
    return False
