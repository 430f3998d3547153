"""Small data sets and prediction folders on disk."""

import numpy as np
from PIL import Image

SHAPE = (24, 32)


def save(path, pixels, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(path, **options)
    return path


def square(left=4, side=8):
    mask = np.zeros(SHAPE, bool)
    mask[6 : 6 + side, left : left + side] = True
    return mask


def grey(mask):
    return mask * np.uint8(255)


def write_clips(root, lengths, images=False):
    """Clips of a moving square. Returns the masks by (clip, frame)."""
    masks = {
        (clip, f"{5 * index:05}"): square(2 + index, side=5 + 2 * number)
        for number, (clip, length) in enumerate(lengths.items())
        for index in range(length)
    }
    for (clip, frame), mask in masks.items():
        save(root / clip / "GT" / f"{frame}.png", grey(mask))
        if images:
            save(root / clip / "Imgs" / f"{frame}.jpg", np.dstack([mask * np.uint8(90) + 60] * 3))
    return masks


def write_predictions(root, masks, shift=0, seed=None, pattern="{clip}/{frame}.png"):
    """The masks moved sideways, and made soft and noisy if there is a seed. Returns them by (clip, frame)."""
    rng = np.random.default_rng(seed)
    predictions = {}
    for (clip, frame), mask in masks.items():
        moved = np.roll(mask, shift, axis=1)
        noisy = (moved * 140 + rng.integers(5, 100, SHAPE)).astype(np.uint8)
        predictions[clip, frame] = grey(moved) if seed is None else noisy
        save(root / pattern.format(clip=clip, frame=frame, number=int(frame)), predictions[clip, frame])
    return predictions
