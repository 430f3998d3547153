"""SAM 2.1 as the pipeline's propagator."""

import threading
from collections.abc import Callable, Iterator
from pathlib import Path

from vcod.annotation.spans import Pass
from vcod.masks import Rle, encode_rle
from vcod.models.sam2.runtime import DEFAULT_SIZE
from vcod.project import Project
from vcod.tracking import Follower, Prompt, Segmenter

# The first use compiles the model, which two threads should not both do.
_LOADING = threading.Lock()


def on_first_use(
    model: str | Path = "tiny", size: int = DEFAULT_SIZE, device: str = "auto"
) -> Callable[[], Segmenter]:
    """A getter that loads the model when first called. After a failure, the next call tries again."""
    loaded: list[Segmenter] = []

    def segmenter() -> Segmenter:
        if not loaded:
            with _LOADING:
                loaded[:] = loaded or [Segmenter(model, size, device)]
        return loaded[0]

    return segmenter


class Tracker:
    """Runs one pass at a time. To propagate with another model, override `follow` and `name`."""

    name = "SAM 2.1"
    """The author of its masks."""

    def __init__(self, device: str = "auto", model: str | Path = "tiny", size: int = DEFAULT_SIZE) -> None:
        self._segmenter = on_first_use(model, size, device)

    def follow(self, project: Project, run: Pass) -> Iterator[tuple[Rle, float]]:
        """The mask and the confidence on each of the pass's frames, computed as they are asked for."""
        follower = Follower(self._segmenter(), project.pixels(run.keyframe), Prompt(mask=run.label.mask()))
        for frame in run.frames:
            segment = follower.step(project.pixels(frame))
            yield encode_rle(segment.mask()), segment.confidence
