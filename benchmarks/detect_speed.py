"""Times `vcod detect` on 720p video against the paper's encoder, in one run.

    python benchmarks/detect_speed.py [--mode fast|best] [--seconds 40 | --input FOOTAGE] [--avx2]

The baseline is PVTv2-B2 on two 512×512 frames in eager float32, with no decoder and no reading or writing.
Its weights are random, which does not change its speed. vcod's time is the whole command, start-up included,
on 30 fps H.264 in which the camera and an animal move throughout. Run it on an idle machine.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from footage import moving_720p
from timing import VCOD, time_command

AVX2 = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENCV_CPU_DISABLE": "AVX512-SKX",
}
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


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--seconds", type=int, default=40, help="the length of the generated video")
    parser.add_argument("--input", type=Path, help="footage to use instead")
    parser.add_argument("--mode", default="fast")
    parser.add_argument("--avx2", action="store_true", help="switch AVX-512 and bfloat16 off, for both")
    arguments = parser.parse_args()
    if arguments.avx2:
        os.environ |= AVX2
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if not arguments.input:
            moving_720p(folder / "clip.mp4", arguments.seconds)
        moving_720p(folder / "short.mp4", 1)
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
