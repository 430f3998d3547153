"""Times `vcod detect` on 720p video against the paper's encoder, in one run.

    python benchmarks/detect_speed.py [--mode fast|best] [--seconds 40 | --input FOOTAGE]

The baseline is PVTv2-B2 on two 512×512 frames in eager float32, with no decoder and no reading or writing.
Its weights are random, which does not change its speed. vcod's time is the whole command, start-up included,
on 30 fps H.264 in which the camera and an animal move throughout. Run it on an idle machine.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
from itertools import cycle
from pathlib import Path

from timing import VCOD, time_command

from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.media.writer import VideoWriter

BASELINE = """
import time, torch, transformers
config = transformers.PvtV2Config(hidden_sizes=[64, 128, 320, 512], depths=[3, 4, 6, 3])
model = transformers.PvtV2Model(config).eval()
with torch.inference_mode():
    for _ in range(8):
        start = time.perf_counter()
        model(torch.randn(2, 3, 512, 512))
        print(time.perf_counter() - start)
"""


def baseline_seconds() -> float:
    """The median of a frame's time, after two to warm up."""
    return statistics.median(
        map(float, subprocess.check_output([sys.executable, "-c", BASELINE]).split()[2:])
    )


def write_video(path: Path, seconds: int) -> None:
    """Four seconds of footage, to and fro."""
    frames = [frame.pixels for frame, _ in hidden_lizard(seed=7, width=1280, height=720, fps=30)]
    with VideoWriter(path, 30, crf=22) as writer:
        for number, pixels in zip(range(30 * seconds), cycle(frames + frames[-2:0:-1]), strict=False):
            writer.write(pixels, number / 30)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=int, default=40, help="the length of the generated video")
    parser.add_argument("--input", type=Path, help="footage to use instead")
    parser.add_argument("--mode", default="fast")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if not arguments.input:
            write_video(folder / "clip.mp4", arguments.seconds)
        write_video(folder / "short.mp4", 1)
        detect = [VCOD, "detect", "--mode", arguments.mode, "--device", "cpu", "--out"]
        first = time_command([*detect, folder / "first", folder / "short.mp4"], VCOD_CACHE=scratch)
        before = baseline_seconds()
        run = time_command(
            [*detect, folder / "out", arguments.input or folder / "clip.mp4"], VCOD_CACHE=scratch
        )
        baseline = min(before, baseline_seconds())
        frames = sum(len(path.read_bytes().splitlines()) for path in (folder / "out").rglob("*.jsonl"))
    print(f"baseline: {baseline:.3f} s a frame")
    print(f"vcod: {run.wall_seconds / frames:.3f} s × {frames} frames, peak {run.peak_megabytes:.0f} MB")
    print(f"ratio: {baseline * frames / run.wall_seconds:.2f}")
    print(
        f"first run, compiling, on 6 frames: {first.wall_seconds:.1f} s, peak {first.peak_megabytes:.0f} MB"
    )


if __name__ == "__main__":
    main()
