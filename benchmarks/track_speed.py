"""Times `vcod track` against stock SAM 2.1 in one run, and measures its memory at two clip lengths.

    python benchmarks/track_speed.py [--frames 200] [--stock-frames 10]

The baseline is `Sam2VideoModel`, tiny, at 1024 px in float32, with no reading or writing. It slows as its
memory fills over seven frames, and its time is that of its last three. vcod's time is the whole command on
720p video of a moving animal, start-up included, once the model is compiled. Run it on an idle machine.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from footage import to_and_fro, write
from timing import VCOD, time_command

from vcod.arrays import Mask, Pixels
from vcod.datasets.synthetic.demo import hidden_lizard
from vcod.masks import write_mask
from vcod.media.resizing import resize
from vcod.models.hub import find_backbone
from vcod.runtime.sam2 import MODELS
from vcod.tracking import Segmenter

FPS = 6
STOCK_SIZE = 1024


def stock_seconds(clip: list[tuple[Pixels, Mask]], count: int) -> float:
    import torch
    from transformers.models.sam2_video.modeling_sam2_video import Sam2VideoInferenceSession

    from vcod.models.sam2.networks import load_model

    model = load_model(find_backbone(MODELS["tiny"]), STOCK_SIZE)
    session = Sam2VideoInferenceSession(video_height=720, video_width=1280, dtype=torch.float32)
    session.add_mask_inputs(session.obj_id_to_idx(1), 0, torch.tensor(clip[0][1])[None, None].float())
    session.obj_with_new_inputs = [1]
    seconds = []
    for pixels, _ in clip[:count]:
        picture = (resize(pixels, (STOCK_SIZE, STOCK_SIZE), linear=True) / 255 - [0.485, 0.456, 0.406]) / [
            0.229,
            0.224,
            0.225,
        ]
        start = time.perf_counter()
        model(session, frame=torch.tensor(picture).float().permute(2, 0, 1))
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:][-3:])


def run_track(clip: list[tuple[Pixels, Mask]], count: int, folder: Path) -> tuple[float, float]:
    """Seconds a frame, and peak megabytes. The animal walks to and fro for as long as it takes."""
    video, mask = folder / f"{count}.mp4", folder / "first.png"
    write_mask(mask, clip[0][1])
    write(video, to_and_fro([pixels for pixels, _ in clip], count), FPS)
    usage = time_command(
        [VCOD, "track", video, "--out", folder / "out", "--mask", f"0={mask}", "--device=cpu"]
    )
    return usage.wall_seconds / count, usage.peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--frames", type=int, default=200)
    parser.add_argument("--stock-frames", type=int, default=10)
    arguments = parser.parse_args()
    assert Segmenter(device="cpu").networks  # Compiled now, and not while it is timed.
    clip = [(frame.pixels, mask) for frame, mask in hidden_lizard(width=1280, height=720, fps=FPS)]
    with tempfile.TemporaryDirectory() as folder:
        for count in (arguments.frames // 10, arguments.frames):
            seconds, megabytes = run_track(clip, count, Path(folder))
            print(f"vcod track, {count} frames: {seconds:.3f} s a frame, peak {megabytes:.0f} MB", flush=True)
    stock = stock_seconds(clip, arguments.stock_frames)
    print(f"stock SAM 2.1: {stock:.2f} s a frame, so vcod track is {stock / seconds:.1f}× as fast")


if __name__ == "__main__":
    main()
