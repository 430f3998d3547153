"""From clicks and boxes to a mask, quickly enough to feel direct."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from vcod.arrays import Mask
from vcod.masks import Box, bounding_box
from vcod.media.images import read_image
from vcod.project import Project
from vcod.runtime.sam2 import DEFAULT_SIZE
from vcod.tracking import Click, Prompt, Segmenter
from vcod.tracking.windows import enclosing, whole, window_around

_MASK_INPUT_LEVELS = np.array([10, 245], np.uint8)
_FRAMES_KEPT = 2


class Clicker:
    """Has a model of its own, so that it never waits for propagation. Call it from any thread.

    A `view` is the part of the frame that is on the screen. The model looks at about the same part, so
    zooming in on a small object gives a finer mask.
    """

    def __init__(self, device: str = "auto", model: str | Path = "tiny", size: int = DEFAULT_SIZE) -> None:
        self._segmenter = Segmenter(model, size, device)
        self._read = lru_cache(_FRAMES_KEPT)(read_image)
        self._lock = threading.Lock()

    def prepare(self, project: Project, frame_id: int, view: Box | None = None) -> None:
        """Encode the frame ahead of the click, which then only has to decode."""
        with self._lock:
            pixels = self._read(project.path_of(project.frame(frame_id)))
            self._segmenter.view(pixels, _window(view, pixels.shape))

    def segment(
        self,
        project: Project,
        frame_id: int,
        clicks: Sequence[Click] = (),
        box: Box | None = None,
        view: Box | None = None,
        refining: Mask | None = None,
    ) -> list[Mask]:
        """What the prompt may mean, likeliest first. With `refining`, the clicks correct that mask."""
        has_mask_input = refining is not None and refining.any()
        mask_input = (
            _MASK_INPUT_LEVELS[refining.astype(np.uint8)] if refining is not None and has_mask_input else None
        )
        with self._lock:
            pixels = self._read(project.path_of(project.frame(frame_id)))
            prompt = Prompt(box=box, clicks=tuple(clicks), mask_input=mask_input)
            prompt.check_fits(pixels.shape)
            if refining is not None and mask_input is not None and not box:
                # The model takes the mask's box as the object's, which must not shut out a click beyond it.
                inside = [Box(x, y, 1, 1) for x, y, on_object in clicks if on_object]
                box = enclosing([*filter(None, [bounding_box(refining)]), *inside])
                prompt = Prompt(box=box, clicks=tuple(clicks), mask_input=mask_input)
            window = _window(view, pixels.shape)
            marked = enclosing([*filter(None, [box]), *(Box(x, y, 1, 1) for x, y, _ in clicks)])
            holds_prompt = enclosing([window, marked]) == window
            # A box tells how large the object is, so a small one is worth a closer look than was prepared.
            is_small = box is not None and 16 * marked.area < window.area
            segments = self._segmenter.segment(
                pixels, prompt, window if holds_prompt and not is_small else None
            )
        return [segment.mask() for segment in segments]


def _window(view: Box | None, shape: tuple[int, ...]) -> Box:
    """On a coarse grid, so that a slight pan finds the same features."""
    visible = view and view.intersection(whole(shape))
    return window_around(visible, shape, margin=0.2) if visible else whole(shape)
