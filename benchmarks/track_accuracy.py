"""Scores `vcod.track` from a prompt on each clip's first labelled frame, which is not scored.

    python benchmarks/track_accuracy.py DATASET [--prompts mask box click] [--clips NAME...] [--tracker M]

The box is the mask's tightest. The click is the mask's pixel that is furthest from its edge. IoU is averaged
within each clip and then over clips, with all of a clip's objects as one.
"""

import argparse
import tempfile
from pathlib import Path

import cv2
import numpy as np

import vcod
from vcod.arrays import Mask
from vcod.datasets.model import Clip
from vcod.masks import bounding_box, mask_iou, read_mask
from vcod.media.sequence import ImageSource
from vcod.runtime.sam2 import DEFAULT_SIZE


def first_mark(kind: str, mask: Mask) -> vcod.Mark:
    if kind == "mask":
        return vcod.Mark(0, mask=mask)
    if kind == "box":
        return vcod.Mark(0, box=bounding_box(mask))
    depth = cv2.distanceTransform(np.pad(mask, 1).view(np.uint8), cv2.DIST_L2, 5)[1:-1, 1:-1]
    row, column = np.unravel_index(depth.argmax(), depth.shape)
    return vcod.Mark(0, point=(column, row))


def score(clip: Clip, kind: str, **options: object) -> float:
    first, *rest = samples = clip.labelled_frames
    files = [sample.image for sample in samples]
    source = ImageSource(clip.name, files[0].parent, files, numbers=range(len(files)))
    with tempfile.TemporaryDirectory() as out:
        vcod.track(source, out, [first_mark(kind, first.read_mask())], **options)
        pairs = ((read_mask(Path(out, clip.name, f"{each.name}.png")), each.read_mask()) for each in rest)
        return np.mean([mask_iou(*pair, both_empty=1) for pair in pairs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("dataset", type=Path)
    parser.add_argument(
        "--prompts", nargs="+", choices=["mask", "box", "click"], default=["mask", "box", "click"]
    )
    parser.add_argument("--clips", nargs="+", metavar="NAME")
    parser.add_argument("--tracker", default="tiny")
    parser.add_argument("--size", type=int, default=DEFAULT_SIZE)
    arguments = parser.parse_args()
    clips = {clip.name: clip for clip in vcod.open_dataset(arguments.dataset).clips}
    for kind in arguments.prompts:
        scores = []
        for name in arguments.clips or clips:
            scores.append(score(clips[name], kind, tracker=arguments.tracker, size=arguments.size))
            print(f"{kind:6}{name:28}{scores[-1]:.3f}", flush=True)
        print(f"{kind:6}{'mean':28}{np.mean(scores):.3f}\n")


if __name__ == "__main__":
    main()
