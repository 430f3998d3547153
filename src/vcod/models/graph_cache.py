"""Converted graphs on disk, so that only a first run needs torch."""

import hashlib
import logging
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from vcod.files import cache_folder, replacing
from vcod.models import openvino

logger = logging.getLogger(__name__)


def cached_graphs(
    made_from: Iterable[Path], names: Sequence[str], convert: Callable[[], Iterable[openvino.Graph]]
) -> list[openvino.Graph]:
    """One graph for each name. `convert` makes them all, in order, if any file of `made_from` has changed."""
    digest = hashlib.sha256(openvino.VERSION.encode())
    for source in made_from:
        with source.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    paths = [cache_folder() / "compiled" / f"{name}-{digest.hexdigest()[:32]}.xml" for name in names]
    if not all(path.exists() and path.with_suffix(".bin").exists() for path in paths):
        logger.info("Compiling the model for the CPU. This happens once.")
        for path, graph in zip(paths, convert(), strict=True):
            with replacing(path) as partial:  # The .xml comes last, so it vouches for the .bin.
                openvino.save(graph, str(partial))
                partial.with_suffix(".bin").replace(path.with_suffix(".bin"))
    return [openvino.read(str(path)) for path in paths]
