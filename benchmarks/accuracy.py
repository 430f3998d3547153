"""Scores `vcod detect` on the test data, through the command line.

    python benchmarks/accuracy.py --stills camo/test --clips moca-dev [--weights W] [--mode M]

False alarms are counted on object-free crops of both: for each picture, the largest window that keeps clear
of its object, if that window is at least a quarter of the picture's width and height.
"""

import argparse
import json
import subprocess
import tempfile
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from timing import VCOD

from vcod.datasets import open_dataset
from vcod.datasets.model import Sample
from vcod.datasets.synthetic.materials import beside_object
from vcod.media.images import read_image

LEAST_DETECTION_SHARE = 0.001


def vcod(*arguments: object) -> None:
    subprocess.run([VCOD, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL)


def score(dataset: Path, detect: list[str], out: Path) -> dict:
    vcod("detect", dataset, "--out", out, *detect)
    vcod("eval", "--gt", dataset, "--pred", f"vcod={out}", "--json", out.with_suffix(".json"))
    return json.loads(out.with_suffix(".json").read_text())["methods"]["vcod"]


def object_free_crop(sample: Sample) -> np.ndarray | None:
    image, mask = read_image(sample.image), sample.read_mask()
    crop = max(beside_object(image, mask), key=np.size)
    return crop if 4 * crop.shape[0] >= mask.shape[0] and 4 * crop.shape[1] >= mask.shape[1] else None


def false_alarms(dataset: Path, detect: list[str], folder: Path) -> list[bool]:
    (folder / "crops").mkdir(parents=True)
    for index, (_, sample) in enumerate(open_dataset(dataset).samples()):
        if (crop := object_free_crop(sample)) is not None:
            Image.fromarray(crop).save(folder / "crops" / f"{index}.png", compress_level=1)
    vcod("detect", folder / "crops", "--stills", "--out", folder / "found", *detect)
    maps = (
        cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in (folder / "found" / "crops").glob("*.png")
    )
    return [(probability > 127).mean() > LEAST_DETECTION_SHARE for probability in maps]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--stills", type=Path, required=True)
    parser.add_argument("--clips", type=Path, required=True)
    parser.add_argument("--weights", default="small")
    parser.add_argument("--mode", default="fast")
    parser.add_argument("--keep", type=Path, help="a folder for the predictions")
    arguments = parser.parse_args()
    detect = ["--weights", arguments.weights, "--mode", arguments.mode]
    with tempfile.TemporaryDirectory() as scratch:
        work = arguments.keep or Path(scratch)
        for kind, dataset in (("stills", arguments.stills), ("clips", arguments.clips)):
            scores = score(dataset, detect, work / kind)
            print(dataset, *(f"{name} {value:.3f}" for name, value in scores["overall"].items()), sep="\n  ")
            if kind == "clips":
                print(
                    "  IoU by clip:", *(f"{name} {clip['iou']:.3f}" for name, clip in scores["clips"].items())
                )
            alarms = false_alarms(dataset, detect, work / f"empty-{kind}")
            print(f"  false alarms: {sum(alarms)} of {len(alarms)} object-free crops ({np.mean(alarms):.1%})")


if __name__ == "__main__":
    main()
