"""The one owner of a results folder: it names the clips, records the inputs and writes the report."""

import logging
from collections.abc import Callable, Mapping
from pathlib import Path

from filelock import FileLock

from vcod.concurrency import parallel_map
from vcod.errors import VcodError
from vcod.files import remove_partial_files
from vcod.media.source import Source
from vcod.pipeline.inputs.found import Failure, Inputs
from vcod.pipeline.jobs import ClipJob, Work
from vcod.pipeline.results import version_1
from vcod.pipeline.results.clip_folder import ClipFolder
from vcod.pipeline.results.content import Content, content_of
from vcod.pipeline.results.journal import Journal
from vcod.pipeline.results.ledger import Entry, Ledger
from vcod.pipeline.results.matching import Contents, Matcher
from vcod.progress import Progress, silent, with_progress
from vcod.reports.detect import EVENTS, PAGE, Unexamined, write_events, write_overview
from vcod.reports.detect_files import ASSETS, ClipFiles, ClipSummary
from vcod.words import counted

logger = logging.getLogger(__name__)


class ResultsFolder:
    """Any number of runs may share one. Each holds its lock only to enter inputs and to report."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._assets = path / ASSETS
        self._ledger_file, self._lock = self._assets / "inputs.json", FileLock(self._assets / "lock")

    def preview_names(self, inputs: Inputs) -> None:
        """Rename the sources as `enter` would for `detect`, and write nothing."""
        matcher = Matcher(self._ledger(), "detect", self._contents(inputs, silent), lambda *_: True)
        matcher.enter(inputs, self.path)

    def enter(self, inputs: Inputs, work: Work, progress: Progress = silent) -> list[ClipJob]:
        """Record the inputs as given, and rename each source after its results. Returns a job for each."""
        self._check_usable()
        contents = self._contents(inputs, progress)

        def adopt(entry: Entry, source: Source) -> bool:
            job = ClipJob(source, contents[source], work)
            return version_1.adopt(ClipFiles(self.path, entry.clip or ""), job)

        with self._lock:
            remove_partial_files(self._assets)
            if not self._ledger_file.exists():
                version_1.note_report(self.path, self._journal())
            ledger = self._ledger()
            if renamed := Matcher(ledger, work.command, contents, adopt).enter(inputs, self.path):
                logger.info(
                    "%s at the same path as earlier results, which are kept: %s is named %s",
                    *(counted(len(renamed), "input"), renamed[0].path, renamed[0].name),
                )
            ledger.save(self._ledger_file)
        return [ClipJob(source, contents[source], work) for source in inputs.sources]

    def report(self, failures: Mapping[str, str]) -> list[Failure]:
        """Write the table and the page for every input ever given. Returns those that could not be replaced.

        Args:
            failures: The messages of the jobs that have failed, by their clips' names.
        """
        with self._lock:
            ledger = self._ledger()
            for entry in ledger.entries:
                entry.failure = failures.get(entry.clip or "", entry.failure)
            if failures:
                ledger.save(self._ledger_file)
            clips, unexamined = self._account(ledger)
            journal = self._journal()
            refused = [
                self._replace(journal, EVENTS, lambda path: write_events(path, clips)),
                self._replace(journal, PAGE, lambda path: write_overview(path, clips, unexamined)),
            ]
            if not any(refused):
                journal.keep_only([self.path / EVENTS, self.path / PAGE])
        return [failure for failure in refused if failure]

    def _account(self, ledger: Ledger) -> tuple[list[ClipSummary], Unexamined]:
        clips, unexamined = [], Unexamined(skipped=ledger.skipped)
        for entry in ledger.entries:
            folder = ClipFolder(ClipFiles(self.path, entry.clip)) if entry.clip else None
            summary = folder.settled_summary() if folder else None
            if folder and summary and summary.finished and folder.files.records.exists():  # Or else deleted.
                clips.append(summary)
            if entry.failure:
                (unexamined.superseded if entry.superseded else unexamined.failures).append(entry.failure)
            elif not (summary and summary.finished and summary.digests == entry.digests):
                unexamined.pending.append(entry.source or entry.clip or "")
        return sorted(clips, key=lambda clip: clip.name), unexamined

    def _replace(self, journal: Journal, name: str, write: Callable[[Path], None]) -> Failure | None:
        new, path = self._assets / name, self.path / name
        write(new)
        try:
            journal.place(new, path)
        except PermissionError:  # Windows lets nobody replace a file that Excel has open.
            new.unlink()
            return Failure(path, f"{path} is open elsewhere or read-only, and was not updated: close it")
        return None

    def _check_usable(self) -> None:
        if self.path.is_file():
            raise VcodError(f"{self.path} is a file, and the output must be a folder")
        # In this order, since another run makes the hidden folder before the report.
        in_the_way = [path for path in (self.path / PAGE, self.path / EVENTS) if path.exists()]
        if in_the_way and not self._assets.exists():
            raise VcodError(f"the report would replace {in_the_way[0]}: choose another output folder")

    def _ledger(self) -> Ledger:
        file = self._ledger_file
        return Ledger.load(file) if file.exists() else version_1.ledger_of(self.path)

    def _journal(self) -> Journal:
        return Journal(self.path, self._assets / "journal")

    def _contents(self, inputs: Inputs, progress: Progress) -> Contents:
        known = {entry.stamp: entry.digests for entry in self._ledger().entries}

        def read(item: Source | Failure) -> Content:
            if isinstance(item, Source):
                return content_of(item, known)
            return content_of([item.path], known) if item.path and item.path.is_file() else Content()

        items: list[Source | Failure] = [*inputs.sources, *inputs.failures]
        contents = with_progress(parallel_map(read, items), "Reading the inputs", len(items), progress)
        return dict(zip(items, contents, strict=True))
