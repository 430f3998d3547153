"""Time `vcod dataset` and `vcod eval`, start-up included, on generated data sets of several shapes.

    python benchmarks/dataset_speed.py [--frames 10 --height 360 --objects 1]

A data set is laid out as DAVIS, with up to ten clips. A clip repeats five pictures, to save disk and time.
"""

import argparse
import os
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
from timing import VCOD, time_command

from vcod.masks import write_instances

SHAPES = [(10, 360, 1), (1000, 720, 1), (1000, 720, 10), (10_000, 360, 1), (100, 2160, 10)]
"""Frames, height and objects."""
DISTINCT_FRAMES = 5


def draw_objects(size: tuple[int, int], objects: int, shift_pixels: int) -> np.ndarray:
    instances, angles = np.zeros(size, np.uint8), np.linspace(0, 2 * np.pi, 200)
    radii = size[0] / 10 * (1 + 0.2 * np.sin(7 * angles))
    for index in range(objects):
        x = size[1] * (index % 5 + 0.6) / 5.2 + shift_pixels + radii * np.cos(angles)
        y = size[0] * (index // 5 + 0.5) / 2 + radii * np.sin(angles)
        cv2.fillPoly(instances, [np.int32(np.c_[x, y])], index + 1)
    return instances


def write_set(root: Path, frames: int, height: int, objects: int) -> None:
    rng, size = np.random.default_rng(0), (height, height * 16 // 9)
    clips = [f"clip{letter}" for letter in "abcdefghij"[: max(2, frames // 10)]]
    for clip in clips:
        kinds = {"set/JPEGImages/480p": "jpg", "set/Annotations/480p": "png", "pred": "png"}
        scene = cv2.resize(rng.integers(0, 200, (18, 32, 3), np.uint8), size[::-1])
        scene += rng.integers(0, 12, scene.shape, np.uint8)
        for number in range(frames // len(clips)):
            paths = [root / kind / clip / f"{number:05}.{suffix}" for kind, suffix in kinds.items()]
            if number >= DISTINCT_FRAMES:
                for path in paths:
                    os.link(path.with_stem(f"{number % DISTINCT_FRAMES:05}"), path)
                continue
            write_instances(paths[1], draw_objects(size, objects, number))
            write_instances(paths[2], draw_objects(size, objects, number + height // 100))
            paths[0].parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(paths[0]), np.roll(scene, number, axis=1))


def time_tools(root: Path) -> None:
    source, out = root / "set", root / "out"
    scoring = ["eval", "--gt", source, "--pred", root / "pred"]
    commands = {
        "check": ["dataset", "check", source],
        "stats": ["dataset", "stats", source, "--out", out],
        "split": ["dataset", "split", source, "--out", out / "split.csv"],
        "convert to coco": ["dataset", "convert", source, "--to", "coco", "--out", out],
        "eval": scoring,
        "eval as davis": [*scoring, "--protocol", "davis"],
    }
    for name, command in commands.items():
        out.mkdir()
        wall, cpu, megabytes = time_command([VCOD, *command])
        print(f"  {name:16}{wall:7.1f} s wall{cpu:7.1f} s CPU{megabytes:6.0f} MB", flush=True)
        shutil.rmtree(out)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--frames", type=int, help="by default, five shapes in turn")
    parser.add_argument("--height", type=int, default=720)
    parser.add_argument("--objects", type=int, default=1, choices=range(1, 11))
    given = parser.parse_args()
    for shape in [(given.frames, given.height, given.objects)] if given.frames else SHAPES:
        print("{} frames of {}p, objects: {}".format(*shape))
        with tempfile.TemporaryDirectory() as scratch:
            write_set(Path(scratch), *shape)
            time_tools(Path(scratch))
