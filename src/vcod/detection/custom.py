"""A user's own network as a predictor."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from vcod.arrays import Floats, Pixels
from vcod.detection.frame_output import FrameOutput
from vcod.detection.predictor import Predictor
from vcod.detection.preprocess import PreparedFrame
from vcod.detection.token_selection import TokenSelector
from vcod.errors import VcodError
from vcod.media.limits import checked_size
from vcod.media.resizing import resize
from vcod.models.architecture import PRESENCE_GAIN
from vcod.models.encoders.registry import PRESETS

Model: TypeAlias = Callable[[Any, Any], Any]
"""From the previous and the current frames, each (N, 3, H, W) from 0 to 1, to logits (N, 1, H, W)."""

_LARGEST_LOGIT = 100  # Infinities would not survive resizing.


class CustomPredictor(Predictor):
    """The first frame of a scene, and a still, is its own previous frame."""

    def __init__(self, model: Model, size: int | tuple[int, int] | None) -> None:
        if not callable(model) or isinstance(model, type):
            raise VcodError(f"a model is a module or a function of (previous, current), not {model!r:.80}")
        super().__init__(PRESETS["small"])  # Cuts and motion are found at the size that they were tuned for.
        self._model, self._size = model, None if size is None else checked_size(size)

    def _outputs(
        self, frames: Iterable[PreparedFrame], known: int, stills: bool, selector: TokenSelector
    ) -> Iterator[FrameOutput]:
        for one in islice(frames, known, None):
            pixels = one.frame.pixels
            logits = self._logits(pixels if one.previous is None else one.previous, pixels)
            # Its peak stands for its presence, and is scaled so that it caps no pixel.
            peak = float(logits.max())
            yield one.output(logits, max(peak, peak / PRESENCE_GAIN))

    def _logits(self, previous: Pixels, current: Pixels) -> Floats:
        import torch

        model, size = self._model, self._size or current.shape[:2]
        pair = torch.from_numpy(np.stack([resize(previous, size), resize(current, size)])) / 255
        with torch.no_grad(), ExitStack() as restoring:
            if isinstance(model, torch.nn.Module):
                if (weight := next(model.parameters(), None)) is not None:
                    pair = pair.to(weight.device, weight.dtype)
                # In training mode it would learn its statistics from these frames.
                for layer in model.modules():
                    restoring.callback(setattr, layer, "training", layer.training)
                model.eval()
            logits = model(*pair.permute(0, 3, 1, 2).contiguous().split(1))
        shape = getattr(logits, "shape", ())
        if len(shape) != 4 or tuple(shape[:2]) != (1, 1):
            found = f"the shape {tuple(shape)}" if shape else f"a {type(logits).__name__}"
            raise VcodError(
                f"the model must return logits shaped (N, 1, H, W), but for one frame it gave {found}"
            )
        if (logits := torch.as_tensor(logits).float()).isnan().any():
            raise VcodError("the model returned NaN")
        return logits[0, 0].clamp(-_LARGEST_LOGIT, _LARGEST_LOGIT).cpu().numpy()
