"""Filling a labelling project from whatever a user points at."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from vcod.api.inputs import find_sources
from vcod.files import PathLike
from vcod.media.sampling import check_fps
from vcod.media.source import DEFAULT_FPS
from vcod.pipeline.project_import import Imported, Importer
from vcod.progress import Progress, silent
from vcod.project import Project

logger = logging.getLogger(__name__)


def import_inputs(
    project: Project,
    inputs: PathLike | Iterable[PathLike],
    *,
    fps: float | None = DEFAULT_FPS,
    stills: bool = False,
    cut: bool = True,
    progress: Progress = silent,
) -> Imported:
    """Copy videos, images, data sets, and results of `detect` or `track` into a project.

    Each source arrives whole or not at all, and a bad one does not stop the others. To cancel, raise
    anything but a `VcodError` from `progress`.

    Args:
        fps: The rate at which videos are sampled, or None for every frame.
        stills: The images in a folder are unrelated.
        cut: Make a clip of each scene of a video.
    """
    check_fps(fps)
    importer, footage = Importer(project, fps, cut, progress), []
    for given in [inputs] if isinstance(inputs, str | os.PathLike) else inputs:
        path = Path(given)
        with importer.attempt(path):
            if not (os.fspath(given) and path.is_dir()) or importer.add_labelled(path):
                footage.append(given)
    if footage:
        found = find_sources(footage, stills=stills)
        importer.result.failures.extend(
            f for f in found.failures if not (f.path and importer.is_ours(f.path))
        )
        for source in found.sources:
            with importer.attempt(source.path):
                importer.add_footage(source)
    for failure in importer.result.failures:
        logger.error("%s", failure.message)
    return importer.result
