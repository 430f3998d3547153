"""SAM 2.1's networks on one frame at a time."""

import hashlib
from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vcod.arrays import Floats, Pixels
from vcod.masks.boxes import Box
from vcod.media.resizing import resize
from vcod.runtime.sam2 import DEFAULT_SIZE, Networks, open_networks
from vcod.tracking.prompts import Prompt
from vcod.tracking.segments import Segment
from vcod.tracking.windows import MARGIN, enclosing, whole, window_around

_PADDING = (0.0, 0.0, -1)
# A box says less than a mask does, and on CAMO training stills more context makes up for some of that.
_BOX_MARGIN = 2


@dataclass(frozen=True, eq=False)
class View:
    """The image features of a window of a frame."""

    shape: tuple[int, int]
    window: Box
    fine: Floats
    middle: Floats
    coarse: Floats


class Answer(NamedTuple):
    segment: Segment
    pointer: Floats
    """The model's summary of the object, which later frames attend to."""
    view: View


class Sam2:
    """The model, which loads on first use, and its cache of image features. Use it on one thread.

    Args:
        model: `tiny`, `small`, `base-plus`, `large`, or a folder or hub name of SAM 2.1 weights.
        size: The side in pixels to which each window is scaled.
        cached_views: How many windows' features to keep. Each takes 3.2 MB at the default size.
    """

    def __init__(
        self,
        model: str | Path = "tiny",
        size: int = DEFAULT_SIZE,
        device: str = "auto",
        cached_views: int = 8,
    ) -> None:
        self._model, self.size, self._device = model, size, device
        self._cached_views = cached_views
        self._features: OrderedDict[bytes, Sequence[Floats]] = OrderedDict()

    @cached_property
    def networks(self) -> Networks:
        return open_networks(self._model, self.size, self._device)

    def segment(self, pixels: Pixels, prompt: Prompt, window: Box | None = None) -> list[Segment]:
        """What the prompt may mean, likeliest first: four readings, or the one of an exact mask.

        Without a `window`, the model looks at the object's surroundings.
        """
        prompt.check_fits(pixels.shape)
        if prompt.mask is not None:
            return [Segment.from_mask(prompt.mask)]
        if window is None:
            if not prompt.extent:
                # Clicks do not tell how large the object is, so the whole frame decides what they mean. The
                # close look only refines that: left to itself it would pick a part of the object.
                prompt = replace(
                    prompt, mask_input=self.segment(pixels, prompt, whole(pixels.shape))[0].probability()
                )
            extent = prompt.extent
            clicked = [Box(x, y, 1, 1) for x, y, _ in prompt.clicks]
            marked = enclosing([extent, *clicked] if extent else clicked)
            window = window_around(marked, pixels.shape, _BOX_MARGIN if prompt.box else MARGIN)

        x, y, width, height = window
        points = [(click.x + 0.5, click.y + 0.5, int(click.on_object)) for click in prompt.clicks]
        if box := prompt.extent and prompt.extent.intersection(window):
            points = [(box.x, box.y, 2), (box.x + box.width, box.y + box.height, 3), *points]
        points = [((column - x) / width, (row - y) / height, label) for column, row, label in points]
        mask_input = None
        if prompt.mask_input is not None:
            chance = (
                resize(prompt.mask_input[window.window], (self.size // 4, self.size // 4), linear=True)
                + np.float32(0.5)
            ) / 256
            mask_input = np.log(chance / (1 - chance))
        answers = self.decode(
            self.view(pixels, window), points=points, mask_input=mask_input, lacks_memory=True
        )
        # The prompt says that the object is there.
        segments = [replace(answer.segment, presence=1.0) for answer in answers]
        return sorted(segments, key=lambda segment: -segment.quality * _agreement(segment, prompt))

    def view(self, pixels: Pixels, window: Box) -> View:
        crop = np.ascontiguousarray(resize(pixels[window.window], (self.size, self.size), linear=True))
        key = hashlib.sha256(crop.data).digest()  # By content, so that no caller has to name its frames.
        features = self._features[key] = self._features.get(key) or self.networks.image_encoder(crop)
        self._features.move_to_end(key)
        if len(self._features) > self._cached_views:
            self._features.popitem(last=False)
        return View((pixels.shape[0], pixels.shape[1]), window, *features)

    def decode(
        self,
        view: View,
        *,
        points: Sequence[tuple[float, float, int]] = (),
        mask_input: Floats | None = None,
        lacks_memory: bool = False,
    ) -> list[Answer]:
        """The four answers of `Networks.mask_decoder`, in its order. Points are x, y and label."""
        table = np.array([*(points or [_PADDING]), _PADDING], np.float32)  # As in training.
        logits, qualities, pointers, presence = self.networks.mask_decoder(
            view.fine,
            view.middle,
            view.coarse,
            table[:, :2].copy(),
            table[:, 2].astype(np.int64),
            np.zeros((self.size // 4, self.size // 4), np.float32) if mask_input is None else mask_input,
            np.array([mask_input is not None, lacks_memory], np.float32),
        )
        return [
            Answer(
                Segment(view.shape, view.window, mask.copy(), float(quality), presence.item()), pointer, view
            )
            for mask, quality, pointer in zip(logits, qualities, pointers, strict=True)
        ]


def _agreement(segment: Segment, prompt: Prompt) -> float:
    """From 0 to 1. The model rates how clean a mask is, and not whether it is the one that was asked for."""
    if segment.box is None:
        return 0
    mask = segment.mask()
    obeyed = [mask[int(click.y), int(click.x)] == click.on_object for click in prompt.clicks]
    fit = segment.box.iou(prompt.box) if prompt.box else 1
    return float(fit * (1 + sum(obeyed)) / (1 + len(obeyed)))
