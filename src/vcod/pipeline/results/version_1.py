"""Taking over a results folder of version 1, which recorded neither its inputs' content nor its own files."""

import hashlib
from contextlib import suppress
from pathlib import Path

from vcod.detection.records import read_records
from vcod.detection.settings import Settings
from vcod.files import digest_of, stamps_of
from vcod.models.checkpoint import open_checkpoint
from vcod.pipeline.jobs import ClipJob
from vcod.pipeline.results.journal import Journal
from vcod.pipeline.results.ledger import Entry, Ledger
from vcod.reports.detect import EVENTS, PAGE, write_events
from vcod.reports.detect_files import ASSETS, ClipFiles, ClipSummary, all_clips, finished_clips

# Of the one release that wrote this version. It went into the name of each job.
_CODE_DIGEST = "92e50a79a0b651a2d0645eb3c4b8f56c77b6a66ef32aa5c4ef9ef90d9f7c8e61"


def detect_settings(settings: Settings, fps: float | None, events_only: bool) -> object:
    """As that release put them into the name of a job."""
    folders = [Path(name) for name in (settings.backbone, settings.tracker) if name]
    return (
        (settings.mode, fps and float(fps), settings.device, settings.exact, events_only),
        (float(settings.threshold), list(settings.ignore)),
        digest_of(open_checkpoint(settings.weights).path),
        [(str(folder), stamps_of(sorted(folder.glob("*")))) for folder in folders],
    )


def ledger_of(out: Path) -> Ledger:
    return Ledger(entries=[Entry(source=clip.source, clip=clip.name) for clip in all_clips(out)])


def note_report(out: Path, journal: Journal) -> None:
    """The table is ours if it is what the clips give. The page is kept if it alone names failed inputs."""
    if (out / EVENTS).exists():
        write_events(expected := out / ASSETS / EVENTS, finished_clips(out))
        journal.note(out / EVENTS, expected)
        expected.unlink()
    with suppress(FileNotFoundError):
        page = (out / PAGE).read_bytes()
        if b"<title>Detections" in page and b"could not be processed" not in page:
            journal.note(out / PAGE)


def adopt(files: ClipFiles, job: ClipJob) -> bool:
    """Give the job these results, if they are unfinished or provably of this very footage and settings."""
    if not files.summary.exists():
        return True
    summary, source = ClipSummary.load(files.summary), job.source
    made_from = (_CODE_DIGEST, job.work.settings_in_version_1, source.stills, stamps_of(source.files))
    if summary.finished and summary.job != hashlib.sha256(ascii(made_from).encode()).hexdigest():
        return False
    journal, written = Journal(files.out, files.journal), [files.records, files.overlay]
    with suppress(OSError, ValueError):
        records = files.records if summary.finished else files.unfinished_records
        written.extend(files.mask(record.frame) for record in read_records(records))
    # The summary was saved last, so a later file has been edited.
    last_written = files.summary.stat().st_mtime_ns
    for file in filter(Path.is_file, written):
        if not summary.finished or file.stat().st_mtime_ns <= last_written:
            journal.note(file)
    summary.job, summary.digests = job.name, job.content.digests
    summary.save(files.summary)
    return True
