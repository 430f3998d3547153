"""Does fast mode use motion? Scores it on objects that no single frame shows.

    python benchmarks/motion.py STILLS [--weights W]

Each object is a real silhouette, cut from the ground's own texture, under a moving camera. The ground is the
background of one of STILLS, which training must not have seen, or generated gravel. Each frame is then also
given as both of a pair, which should show nothing. First frames count, though they have no motion.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from vcod import Detector
from vcod.datasets import Dataset, open_dataset
from vcod.datasets.synthetic.generator import Plan, generate_scene
from vcod.datasets.synthetic.materials import Materials
from vcod.datasets.synthetic.scene import Scene
from vcod.datasets.synthetic.texture import gravel
from vcod.masks import mask_iou

AREA_SHARES = (0.01, 0.02, 0.04, 0.08)
SECONDS, FPS = 3, 6


class Gravel(Materials):
    def ground(self, rng: np.random.Generator, size: tuple[int, int]) -> np.ndarray:
        return gravel(rng, (size[0] + 40, size[1] + 60), stone_pixels=rng.uniform(3, 8))


def stills_of(path: Path) -> Dataset:
    """Without their split: `Materials` refuses test pictures, lest they be trained on."""
    dataset = open_dataset(path)
    return replace(dataset, clips=tuple(replace(clip, attributes={}) for clip in dataset.clips))


def scenes(materials: Materials, count: int, first_seed: int) -> Iterator[Scene]:
    for seed in range(first_seed, first_seed + count):
        yield generate_scene(materials, Plan(area_share=AREA_SHARES[seed % 4], disguise=1), seed)


def score(detector: Detector, scene: Scene) -> tuple[float, float]:
    """IoU as filmed, and with every sixth frame given twice."""
    frames, masks = zip(*((frame, ids > 0) for frame, ids in scene.film(SECONDS, FPS)), strict=True)
    filmed = detector(frames)
    doubled = (detector([frame, frame])[1] for frame in frames[::6])
    return tuple(
        np.mean([mask_iou(one.levels > 127, mask) for one, mask in zip(run, truth, strict=True)])
        for run, truth in ((filmed, masks), (doubled, masks[::6]))
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("stills", type=Path)
    parser.add_argument("--weights", default="small")
    parser.add_argument("--clips", type=int, default=12, help="of each kind of ground")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    detector, stills = Detector("fast", arguments.weights), stills_of(arguments.stills)
    for name, materials in (("photographs", Materials(stills)), ("gravel", Gravel(stills))):
        rows = [score(detector, scene) for scene in scenes(materials, arguments.clips, arguments.seed)]
        filmed, doubled = np.mean(rows, axis=0)
        print(f"{name}: IoU {filmed:.3f} as filmed, {doubled:.3f} with the same frame twice")
        print("  by clip:", *(f"{one:.2f}/{other:.2f}" for one, other in rows), flush=True)
