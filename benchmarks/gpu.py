"""Checks and times detection, tracking and training on a GPU, against the CPU of the same machine.

    python benchmarks/gpu.py [--device cuda] [--models DIR] [--json FILE]

It makes its own footage and reads no video, so it also runs where PyAV is missing. For a machine without a
network, DIR holds the folders `dinov2-small` and `sam2.1-hiera-tiny`, each with `config.json` and
`model.safetensors`. The exit status is 1 if the GPU's results differ from the CPU's.
"""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from unittest.mock import MagicMock

import cv2
import numpy as np

if not find_spec("av"):
    missing = MagicMock(FFmpegError=type("FFmpegError", (Exception,), {}))
    sys.modules |= dict.fromkeys(
        ["av", "av.container", "av.stream", "av.video", "av.video.reformatter"], missing
    )

import vcod
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.masks import mask_iou
from vcod.runtime.devices import choose_device
from vcod.tracking import Follower, Prompt, Segmenter

LEAST_OVERLAP = 0.9
"""Mean IoU between the two devices' masks. Half precision and the CPU's savings both move edges a little."""
MOST_LOSS_GAP = 0.05
"""Relative to the CPU's loss."""


def masks_of(kind: str, device: str, models: dict[str, str], clip: list) -> tuple[list, float]:
    """The masks, and the seconds a frame of a second pass, which finds the models loaded."""
    frames = [frame for frame, _ in clip]
    if kind == "track":
        segmenter = Segmenter(models["tracker"], device=device, cached_views=1)

        def run() -> list:
            follower = Follower(segmenter, frames[0].pixels, Prompt(mask=clip[0][1] > 0))
            return [follower.latest.mask(), *(follower.step(frame.pixels).mask() for frame in frames[1:])]
    else:
        detector = vcod.Detector(kind, device=device, **models)

        def run() -> list:
            return [one.levels > 127 for one in detector.stream(frames)]

    run()
    masks, seconds = timed(run)
    return masks, seconds / len(frames)


def loss_of(device: str, backbone: str, data: Path, steps: int) -> tuple[float, float]:
    """The mean loss of a short fine-tuning, and its seconds in all."""
    options = {"steps": steps, "batch_size": 4, "examples_per_picture": 2, "validations": 1, "side": 224}
    with tempfile.TemporaryDirectory() as out:
        result, seconds = timed(
            lambda: vcod.train(data, out, weights="small", backbone=backbone, device=device, **options)
        )
    return result.history[-1]["loss"], seconds


def timed(work: Callable) -> tuple:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def save_stills(clip: list, folder: Path) -> None:
    """As BMP, since grey PNGs are decoded by PyAV."""
    for frame, ids in clip:
        for kind, picture in (("images", frame.pixels[..., ::-1]), ("masks", np.uint8(255) * (ids > 0))):
            (folder / kind).mkdir(exist_ok=True)
            cv2.imwrite(str(folder / kind / f"{frame.number}.bmp"), picture)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--frames", type=int, default=24)
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--json", type=Path)
    arguments = parser.parse_args()
    devices = choose_device(arguments.device), "cpu"
    home = arguments.models or "facebook"
    models = {"backbone": f"{home}/dinov2-small", "tracker": f"{home}/sam2.1-hiera-tiny"}
    clip = list(hidden_lizard(seconds=arguments.frames / 6, width=1280, height=720, fps=6))

    rows = []

    def report(job: str, seconds: float, cpu_seconds: float, figure: str, passed: bool) -> None:
        rows.append(
            {"job": job, "seconds": seconds, "cpu_seconds": cpu_seconds, "check": figure, "passed": passed}
        )
        times = f"{seconds:.3f} | {cpu_seconds:.3f} | {cpu_seconds / seconds:.1f}x"
        print(job, times, figure, "ok" if passed else "FAILED", sep=" | ", flush=True)

    print(f"job | {devices[0]}, s | cpu, s | ratio | check | verdict")
    for kind in ("pairs", "fast", "best", "track"):
        (masks, seconds), (expected, cpu_seconds) = (
            masks_of(kind, device, models, clip) for device in devices
        )
        overlap = float(
            np.mean([mask_iou(*pair, both_empty=0) for pair in zip(masks, expected, strict=True)])
        )
        report(f"{kind}, a frame", seconds, cpu_seconds, f"IoU {overlap:.3f}", overlap >= LEAST_OVERLAP)
    with tempfile.TemporaryDirectory() as data:
        save_stills(clip, Path(data))
        (loss, seconds), (expected, cpu_seconds) = (
            loss_of(device, models["backbone"], Path(data), arguments.steps) for device in devices
        )
    agrees = abs(loss - expected) <= MOST_LOSS_GAP * expected
    report("train", seconds, cpu_seconds, f"loss {loss:.3f} against {expected:.3f}", agrees)
    if arguments.json:
        arguments.json.write_text(json.dumps(rows, indent=1))
    sys.exit(not all(row["passed"] for row in rows))


if __name__ == "__main__":
    main()
