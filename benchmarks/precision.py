"""What fast mode's tuning costs: its IoU as it runs, against the same network in eager float32.

    python benchmarks/precision.py CLIPS [--weights W] [--device D]

With a GPU as the device, this checks its batches and half precision against the CPU.
"""

import argparse
import tempfile
from pathlib import Path
from unittest.mock import patch

import numpy as np

import vcod
from vcod import OSCNet
from vcod.masks import mask_iou, read_mask
from vcod.runtime.eager import EagerRuntime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--weights", default="small")
    parser.add_argument("--device", default="cpu")
    arguments = parser.parse_args()
    options = {"mode": "fast", "weights": arguments.weights}
    eager = EagerRuntime(OSCNet.from_pretrained(arguments.weights), "cpu")
    eager.batch_size = 1
    with tempfile.TemporaryDirectory() as scratch:
        tuned, exact = Path(scratch, "tuned"), Path(scratch, "exact")
        vcod.detect(arguments.clips, tuned, device=arguments.device, **options)
        with patch("vcod.detection.predictor.open_runtime", return_value=eager):
            vcod.detect(arguments.clips, exact, device="cpu", exact=True, **options)
        rows = []
        print("clip | as it runs | eager float32 | the two's overlap")
        for clip in vcod.open_dataset(arguments.clips).clips:
            ious = []
            for sample in clip.labelled_frames:
                first, second = (read_mask(out / clip.name / f"{sample.name}.png") for out in (tuned, exact))
                truth = sample.read_mask()
                pairs = (first, truth), (second, truth), (first, second)
                ious.append([mask_iou(*pair, both_empty=1) for pair in pairs])
            rows.append(np.mean(ious, axis=0))
            print(clip.name, *(f"{iou:.3f}" for iou in rows[-1]), sep=" | ")
    print("mean", *(f"{iou:.3f}" for iou in np.mean(rows, axis=0)), sep=" | ")


if __name__ == "__main__":
    main()
