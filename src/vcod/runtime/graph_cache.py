"""Converted graphs on disk, so that only a first run needs torch."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from filelock import FileLock

from vcod.files import cache_folder, digest_of, remove_partial_files, replacing
from vcod.runtime import openvino

logger = logging.getLogger(__name__)


def cached_graphs(
    title: str,
    made_from: Iterable[Path],
    names: Sequence[str],
    convert: Callable[[], Iterable[openvino.Graph]],
) -> list[openvino.Graph]:
    """One graph for each name. `convert` makes them all, in order, if any file of `made_from` has changed."""
    files = [*made_from, *map(Path(__file__).with_name, ("openvino.py", "capture.py"))]
    digest = hashlib.sha256(" ".join([openvino.VERSION, *map(digest_of, files)]).encode()).hexdigest()
    folder = cache_folder() / "compiled"
    paths = [folder / f"{name}-{digest[:32]}.xml" for name in names]

    def is_cached() -> bool:
        return all(path.exists() and path.with_suffix(".bin").exists() for path in paths)

    if not is_cached():
        with FileLock(folder / "lock"):  # Workers that start together would each take gigabytes to convert.
            if not is_cached():
                logger.info("Compiling %s for the CPU. This happens once.", title)
                remove_partial_files(folder)
                for path, graph in zip(paths, convert(), strict=True):
                    with replacing(path) as partial:  # The .xml comes last, so it vouches for the .bin.
                        openvino.save(graph, str(partial))
                        partial.with_suffix(".bin").replace(path.with_suffix(".bin"))
    return [openvino.read(str(path)) for path in paths]
