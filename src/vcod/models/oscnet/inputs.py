"""From the float frames of a torch program to OSCNet's prepared frames and cues."""

import numpy as np
import torch
from torch import Tensor

from vcod.arrays import Pixels
from vcod.media.resizing import resize
from vcod.models.architecture import Architecture
from vcod.motion.cues import cues_after, thumbnail


def prepare_pair(previous: Tensor, current: Tensor, architecture: Architecture) -> list[Tensor]:
    """The previous frames, the current ones and the cues, on their device. No gradient reaches the frames.

    Args:
        previous, current: (N, 3, H, W) from 0 to 1.
    """
    batches = (
        (255 * frames.detach().float()).round().clamp(0, 255).byte().permute(0, 2, 3, 1).cpu().numpy()
        for frames in (previous, current)
    )
    samples = [_prepared(before, now, architecture) for before, now in zip(*batches, strict=True)]
    return [torch.from_numpy(np.stack(column)).to(current.device) for column in zip(*samples, strict=True)]


def _prepared(previous: Pixels, current: Pixels, architecture: Architecture) -> tuple[Pixels, Pixels, Pixels]:
    """A frame that is given twice, or that follows a cut, is its own previous frame and has no motion."""
    previous, current = (resize(one, architecture.input_size(*one.shape[:2])) for one in (previous, current))
    before, now = (thumbnail(one, architecture.cue_patch_size) for one in (previous, current))
    cues, motion = cues_after(None if np.array_equal(before, now) else before, now)
    return previous if motion else current, current, cues
