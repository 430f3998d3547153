"""The two files that describe a whole results folder: `events.csv` and `index.html`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from vcod.detection.drawing import object_colour
from vcod.detection.postprocess.events import Event, Moment
from vcod.media.listing import natural_key
from vcod.reports.detect_files import ClipFiles, ClipSummary
from vcod.reports.pages import relative_url, write_page
from vcod.reports.spreadsheet import write_csv

PAGE = "index.html"
EVENTS = "events.csv"
_COLUMNS = (
    *("source", "clip", "object", "start_seconds", "end_seconds", "start_frame", "end_frame"),
    *("best_frame", "best_seconds", "confidence", "area_pixels", "area_percent"),
    *("x", "y", "width", "height", "frames_seen", "capture_time"),
)


@dataclass(frozen=True)
class Unexamined:
    """The inputs of a results folder that have no results."""

    failures: list[str] = field(default_factory=list)
    """A line for each, which names it and the cause."""
    superseded: list[str] = field(default_factory=list)
    """The same, for files whose path has since held another."""
    pending: list[str] = field(default_factory=list)
    """The paths that no run has finished."""
    skipped: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    """The names of files that are not footage, by reason and then by folder."""


def write_events(path: Path, clips: Sequence[ClipSummary]) -> None:
    write_csv(path, _COLUMNS, (row for clip in clips for row in _rows(clip)))


def write_overview(path: Path, clips: Sequence[ClipSummary], unexamined: Unexamined) -> None:
    """The page, whose links hold once it lies in the results folder."""
    likeliest_first = sorted(
        clips, key=lambda clip: -max((event.confidence for event in clip.events), default=0)
    )
    write_page(
        path,
        "detect.html",
        clips=[clip for clip in likeliest_first if not clip.stills],
        albums=[clip for clip in likeliest_first if clip.stills],
        pictures=sorted(_pictures(clips), key=lambda picture: -picture[2].confidence),
        unexamined=unexamined,
        failures=_by_cause(unexamined.failures),
        marks_of=_marks,
        files_of=partial(ClipFiles, Path()),
        clock=_clock,
    )


def _rows(clip: ClipSummary) -> Iterator[tuple[object, ...]]:
    for event in sorted(clip.events, key=lambda event: (event.start.clock_seconds, event.object_id)):
        start, end, best = event.start, event.end, event.best
        yield (
            *(event.file, clip.name, event.object_id, _seconds(start), _seconds(end), start.frame, end.frame),
            *(
                best.frame,
                _seconds(best),
                event.confidence,
                event.area_pixels,
                round(100 * event.area_share, 3),
            ),
            *map(int, event.box),
            event.frames_seen,
            event.captured and event.captured.isoformat(timespec="seconds"),
        )


def _pictures(clips: Sequence[ClipSummary]) -> Iterator[tuple[ClipSummary, int, Event]]:
    """Each still with something in it, once, with its likeliest event and that event's index."""
    for clip in clips:
        if clip.stills:
            ranked = sorted(enumerate(clip.events), key=lambda pair: pair[1].confidence)
            yield from {event.best.frame: (clip, index, event) for index, event in ranked}.values()


def _by_cause(failures: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each cause with its inputs, the commonest first. A message that is not `input: cause` stands alone."""
    inputs: defaultdict[str, list[str]] = defaultdict(list)
    for failure in sorted(failures, key=natural_key):
        name, _, cause = failure.partition(": ")
        inputs[cause or failure] += [name] if cause else []
    return sorted(inputs.items(), key=lambda group: -len(group[1]))


def _marks(clip: ClipSummary) -> list[dict[str, object]]:
    """What the page's script draws of each event, in the order in which they began."""
    files = ClipFiles(Path(), clip.name)
    return [
        {
            "object": event.object_id,
            "colour": "#" + bytes(object_colour(event.object_id)).hex(),
            "percent": round(100 * event.confidence),
            "frames": event.frames_seen,
            "seconds": [round(moment.clock_seconds, 3) for moment in (event.start, event.best, event.end)],
            "when": _when(event),
            "picture": relative_url(files.thumbnail(index)),
        }
        for index, event in sorted(enumerate(clip.events), key=lambda pair: pair[1].start.clock_seconds)
    ]


def _seconds(moment: Moment) -> float | None:
    return None if moment.time_seconds is None else round(moment.time_seconds, 3)


def _clock(seconds: float) -> str:
    """As a player shows time: 0:07.5, or 1:02:03 from an hour on."""
    minutes, tenths = divmod(round(10 * seconds), 600)
    if minutes < 60:
        return f"{minutes}:{tenths / 10:04.1f}"
    return f"{minutes // 60}:{minutes % 60:02d}:{tenths // 10:02d}"


def _when(event: Event) -> str:
    ends = (
        end.frame if end.time_seconds is None else _clock(end.time_seconds)
        for end in (event.start, event.end)
    )
    return " – ".join(dict.fromkeys(ends))
