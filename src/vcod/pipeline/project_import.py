"""Copying footage, data sets and results into a labelling project."""

import logging
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import ValidationError

from vcod.annotation.frame_files import source_key
from vcod.annotation.importing import import_footage, import_results
from vcod.annotation.importing_labels import import_labelled
from vcod.datasets import Dataset, open_dataset
from vcod.detection.records import read_records
from vcod.errors import VcodError
from vcod.media.source import Source
from vcod.pipeline.inputs.found import Failure
from vcod.pipeline.inputs.opening import open_inputs
from vcod.pipeline.results.content import content_of, is_part_of
from vcod.progress import Progress
from vcod.project import Project
from vcod.project.additions import FRAMES
from vcod.reports.detect_files import ClipFiles, ClipSummary, finished_clips
from vcod.tracking import Segmenter

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Imported:
    clip_ids: list[int] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    """The names of the sources that the project already had."""
    failures: list[Failure] = field(default_factory=list)
    """What could not be read, wholly or in part."""


class Importer:
    def __init__(self, project: Project, fps: float | None, cut: bool, progress: Progress) -> None:
        self.result = Imported()
        self._project, self._fps, self._cut, self._progress = project, fps, cut, progress
        self._segmenter = Segmenter()
        self._with_labels: set[tuple[Path, ...]] = set()
        self._copies: Counter[str] = Counter()

    @contextmanager
    def attempt(self, path: Path | None) -> Iterator[None]:
        try:
            yield
        except VcodError as error:
            self.result.failures.append(Failure(path, str(error)))
        except OSError as error:
            self.result.failures.append(Failure(path, f"{path} was not imported: {error}"))

    def is_ours(self, path: Path) -> bool:
        home, place = self._project.folder.resolve(), path.resolve()
        return place == home or place.is_relative_to(home / FRAMES)

    def add_labelled(self, folder: Path) -> bool:
        """Add the results and data sets in a folder. Returns whether it may hold other footage too."""
        if self.is_ours(folder):
            raise VcodError(f"{folder} is part of the project itself")
        if summaries := finished_clips(folder):
            for summary in summaries:
                with self.attempt(folder):
                    self._add_results(folder, summary)
            return bool(open_inputs(folder).sources)
        with suppress(VcodError):  # There is none, or the search for footage will say what is wrong with it.
            self._add_dataset(open_dataset(folder))
        return True

    def add_footage(self, source: Source) -> None:
        if self.is_ours(source.files[0]) or _places(source.files) in self._with_labels:
            return
        # Two files of one batch are two clips even if they are alike, as their owner must expect.
        content = source_key(source.files, self._fps and float(self._fps))
        self._copies[content] += 1
        if key := self._if_new(source_key([], content, self._copies[content]), source.name):
            ids = import_footage(self._project, key, source, self._fps, self._cut, self._progress)
            self._note(ids, source.path, source.losses)

    def _add_results(self, folder: Path, summary: ClipSummary) -> None:
        path = ClipFiles(folder, summary.name).records
        sources = open_inputs(summary.source, stills=summary.stills).sources if summary.source else []
        sources = [source for source in sources if str(source.path) == summary.source] or sources
        if len(sources) != 1 or not is_part_of(summary.digests, content_of(sources[0], {}).digests):
            raise VcodError(f"{path}: the footage of these results is no longer at {summary.source}")
        [source] = sources
        source.name = summary.name
        self._with_labels.add(_places(source.files))
        if key := self._if_new(source_key([*source.files, path], summary.name), summary.name):
            try:
                records = list(read_records(path))
            except ValidationError as error:
                raise VcodError(f"{path} is damaged or from a newer vcod") from error
            if not records:
                raise VcodError(f"{path} lists no frames")
            self._note(
                import_results(self._project, key, source, records, self._cut, self._progress), path, []
            )

    def _add_dataset(self, dataset: Dataset) -> None:
        for clip in dataset.clips:
            images = [frame.image for frame in clip.frames if frame.image]
            if not images or self.is_ours(images[0]):
                continue
            with self.attempt(dataset.root):
                self._with_labels.add(_places(images))
                if key := self._if_new(source_key(images, "labelled", clip.name), clip.name):
                    ids, losses = import_labelled(
                        self._project, key, clip, dataset.name, self._segmenter, self._progress
                    )
                    self._note(ids, dataset.root, losses)

    def _if_new(self, key: str, name: str) -> str | None:
        if not self._project.has_source(key):
            return key
        logger.info("%s is already in the project", name)
        self.result.skipped.append(name)
        return None

    def _note(self, clip_ids: list[int], path: Path | None, losses: list[str]) -> None:
        self.result.clip_ids.extend(clip_ids)
        self.result.failures.extend(Failure(path, loss) for loss in losses)


def _places(files: Sequence[Path]) -> tuple[Path, ...]:
    return files[0].resolve(), files[-1].resolve()
