"""Time `vcod eval`, start-up included, against a plain PySODMetrics loop on the same generated files.

    python benchmarks/eval_speed.py [--frames 600] [--scene small|large] [--no-memory]

The loop reads each pair with OpenCV and takes S, weighted F, MAE, mDice and mIoU. Its imports are not timed.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import py_sod_metrics as sod
from timing import VCOD, time_command

HEIGHT, WIDTH = 720, 1280
CLIP_FRAMES = 30
RADIUS_PIXELS = {"small": 90, "large": 330}
"""The objects cover about 4% and 50% of the frame."""


class Timing(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    scores: dict[str, float]
    peak_megabytes: float | None = None


def write_frames(root: Path, frames: int, radius_pixels: int) -> None:
    """A lobed shape that turns and drifts, and a blurred, offset prediction with noise in every pixel."""
    rng = np.random.default_rng(0)
    angles = np.linspace(0, 2 * np.pi, 400)
    for index in range(frames):
        radii = radius_pixels * (1 + 0.15 * np.sin(5 * angles + index / 7) + 0.05 * np.sin(17 * angles))
        x = WIDTH / 2 + 80 * np.sin(index / 11) + 1.4 * radii * np.cos(angles)
        y = HEIGHT / 2 + 40 * np.cos(index / 13) + radii * np.sin(angles)
        truth = cv2.fillPoly(np.zeros((HEIGHT, WIDTH), np.uint8), [np.int32(np.c_[x, y])], 255)
        soft = cv2.blur(np.roll(truth, (6, -9), axis=(0, 1)), (31, 31)) * np.float32(0.8)
        prediction = (soft + 20 + 12 * rng.standard_normal(truth.shape, np.float32)).clip(0, 255)
        clip, name = f"clip{index // CLIP_FRAMES:03}", f"{index % CLIP_FRAMES:05}.png"
        for folder, pixels in ((root / "gt" / clip / "GT", truth), (root / "pred" / clip, prediction)):
            folder.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(folder / name), pixels.astype(np.uint8))


def link_copies(source: Path, target: Path, copies: int) -> None:
    """A longer data set that takes no more disk."""
    for path in source.glob("*/clip*/**/*.png"):
        kind, clip, *rest = path.relative_to(source).parts
        for copy in range(copies):
            link = target.joinpath(kind, f"{clip}-{copy}", *rest)
            link.parent.mkdir(parents=True, exist_ok=True)
            os.link(path, link)


def time_vcod(root: Path) -> Timing:
    options = ["--gt", root / "gt", "--pred", root / "pred", "--protocol", "pysod"]
    wall_seconds, cpu_seconds, megabytes = time_command(
        [VCOD, "eval", *options, "--json", root / "scores.json"]
    )
    scores = json.loads((root / "scores.json").read_text())["methods"]["pred"]["overall"]
    return Timing(wall_seconds, cpu_seconds, scores, megabytes)


def time_loop(root: Path) -> Timing:
    wall_start, cpu_start = time.perf_counter(), time.process_time()
    overlaps = {"dice": sod.DICEHandler(True, False), "iou": sod.IOUHandler(True, False)}
    measures = [sod.Smeasure(), sod.WeightedFmeasure(), sod.MAE(), sod.FmeasureV2(overlaps)]
    for path in sorted(root.glob("pred/*/*.png")):
        prediction = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
        truth = cv2.imread(str(root / "gt" / path.parent.name / "GT" / path.name), cv2.IMREAD_GRAYSCALE)
        for measure in measures:
            measure.step(prediction, truth)
    found = {key: value for measure in measures for key, value in measure.get_results().items()}
    scores = {"s_measure": found["sm"], "weighted_f": found["wfm"], "mae": found["mae"]}
    scores |= {f"mean_{name}": found[name]["dynamic"].mean() for name in overlaps}
    return Timing(time.perf_counter() - wall_start, time.process_time() - cpu_start, scores)


def run_scene(scene: str, frames: int, with_memory: bool) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "once")
        write_frames(root, frames, RADIUS_PIXELS[scene])
        ours, loop = time_vcod(root), time_loop(root)
        gap = max(abs(ours.scores[measure] - value) for measure, value in loop.scores.items())
        print(f"{scene} object, {frames} frames of {HEIGHT}p, {os.cpu_count()} cores")
        for name, timing in (("PySODMetrics", loop), ("vcod eval", ours)):
            print(f"  {name:13}{timing.wall_seconds:7.2f} s wall{timing.cpu_seconds:7.2f} s CPU")
        print(
            f"  {loop.wall_seconds / ours.wall_seconds:.1f} times faster; scores differ by at most {gap:.0e}"
        )
        if with_memory:
            link_copies(root, Path(scratch, "tenfold"), 10)
            longer = time_vcod(Path(scratch, "tenfold"))
            print(f"  peak {ours.peak_megabytes:.0f} MB; at tenfold frames, {longer.peak_megabytes:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--frames", type=int, default=600)
    parser.add_argument("--scene", choices=RADIUS_PIXELS, help="by default, both")
    parser.add_argument("--no-memory", action="store_true", help="skip the run on ten times the frames")
    arguments = parser.parse_args()
    for name in [arguments.scene] if arguments.scene else RADIUS_PIXELS:
        run_scene(name, arguments.frames, not arguments.no_memory)
