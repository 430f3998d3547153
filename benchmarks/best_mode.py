"""Looks inside `vcod detect --mode best`.

    python benchmarks/best_mode.py ablate CLIPS        IoU with each part switched off
    python benchmarks/best_mode.py empty STILLS CLIPS  false alarms in object-free clips made from both
    python benchmarks/best_mode.py fit STILLS... CLIPS scores of true and false hypotheses, on training data

`empty` films the backgrounds of stills with a moving camera, foliage and water, and crops each clip to the
largest part that its object never enters. `fit` does the same with the stills that training held out, and
also hides animals in them. It is where `selection.LEAST_SCORE` comes from.
"""

import argparse
from collections.abc import Iterator
from dataclasses import fields
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np

from vcod import Detector
from vcod.datasets import open_dataset
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.datasets.synthetic.generator import Plan, generate_scene
from vcod.datasets.synthetic.materials import Materials, beside_object
from vcod.detection.offline import processor as offline
from vcod.detection.offline import selection
from vcod.detection.offline.processor import OfflineProcessor
from vcod.detection.offline.sightings import Examiner, Parts
from vcod.masks import mask_iou
from vcod.media.frame import Frame
from vcod.media.images import read_image
from vcod.training.data.splits import split_pools
from vcod.training.recipe import Recipe

Footage = list[tuple[Frame, np.ndarray]]
FRAMES = 8


def read(clip: Clip) -> Footage:
    return [
        (Frame(read_image(one.image), one.name, index), one.read_mask())
        for index, one in enumerate(clip.frames)
    ]


def generated(samples: list[Sample], count: int, objects: int) -> Iterator[Footage]:
    materials = Materials(Dataset("stills", Path(), "stills", (Clip("stills", tuple(samples), stills=True),)))
    for seed in range(count):
        plan = Plan(
            objects=objects,
            area_share=(0.002, 0.006, 0.02, 0.05)[seed % 4],
            motion=("simultaneous", "camera", "simultaneous", "object", "simultaneous")[seed % 5],
            disguise=0.6 * (seed % 5 == 2),
            distractor=(None, "foliage", "water")[seed % 3],
        )
        yield [(frame, ids > 0) for frame, ids in generate_scene(materials, plan, seed).film(FRAMES / 6, 6)]


def cropped(dataset: Path, most_frames: int | None = None) -> Iterator[Footage]:
    for clip in open_dataset(dataset).clips:
        footage = read(clip)[:most_frames]
        visited = np.any([mask for _, mask in footage], axis=0)
        crops = [max(beside_object(frame.pixels, visited), key=np.size).copy() for frame, _ in footage]
        if (4 * np.array(crops[0].shape[:2]) >= visited.shape).all():
            yield [
                (Frame(crop, str(index), index), np.zeros(crop.shape[:2], bool))
                for index, crop in enumerate(crops)
            ]


def ablate(detector: Detector, dataset: Path) -> None:
    variants = {"all parts": Parts()} | {
        f"no {part.name}": Parts(**{part.name: False}) for part in fields(Parts)
    }
    rows = []
    print("clip", *variants, sep=" | ")
    for clip in open_dataset(dataset).clips:
        frames, masks = zip(*read(clip), strict=True)
        outputs = list(detector.predictor.predict(frames))
        rows.append([])
        for parts in variants.values():
            processor = OfflineProcessor(Examiner(detector.predictor, detector.tracker, parts))
            run = [*(one for output in outputs for one in processor.add(output)), *processor.finish()]
            ious = [mask_iou(one.probability > 127, mask) for one, mask in zip(run, masks, strict=True)]
            rows[-1].append(np.mean(ious))
        print(clip.name, *(f"{iou:.3f}" for iou in rows[-1]), sep=" | ", flush=True)
    print("mean", *(f"{iou:.3f}" for iou in np.mean(rows, axis=0)), sep=" | ")


def empty(weights: str, stills: Path, clips: Path) -> None:
    detectors = {mode: Detector(mode, weights) for mode in ("fast", "best")}
    samples = [sample for _, sample in open_dataset(stills).samples()]
    for name, footages in (("generated", generated(samples, 30, objects=0)), ("cropped", cropped(clips))):
        alarms = {mode: [] for mode in detectors}
        for footage, (mode, detector) in product(footages, detectors.items()):
            alarms[mode] += [(one.levels > 127).any() for one in detector(frame for frame, _ in footage)]
        for mode, found in alarms.items():
            print(f"{name}: {np.mean(found):.1%} of {len(found)} frames get a detection in {mode} mode")


def fit(detector: Detector, stills: list[Path], clips: Path) -> None:
    _, held_out = split_pools(
        [open_dataset(path) for path in stills], Recipe().validation_share, Recipe().seed
    )
    samples = [entry.sample for entry in held_out.entries]
    for name, footages in (
        ("with an object", generated(samples, 20, objects=1)),
        ("empty", generated(samples, 30, objects=0)),
        ("cropped", cropped(clips, FRAMES)),
    ):
        scores = []
        for footage in footages:
            with (
                patch.object(selection, "LEAST_SCORE", 0.1),
                patch.object(offline, "select", wraps=selection.select) as spy,
            ):
                detector(frame for frame, _ in footage)
            scores.append(max((one.score for call in spy.call_args_list for one in call.args[0]), default=0))
        print(f"best score in each clip, {name}:", *(f"{score:.2f}" for score in sorted(scores)), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["ablate", "empty", "fit"])
    parser.add_argument("stills", type=Path, nargs="*")
    parser.add_argument("clips", type=Path)
    parser.add_argument("--weights", default="small")
    arguments = parser.parse_args()
    detector = Detector(weights=arguments.weights)
    if arguments.job == "ablate":
        ablate(detector, arguments.clips)
    elif arguments.job == "empty":
        empty(arguments.weights, *arguments.stills, arguments.clips)
    else:
        fit(detector, arguments.stills, arguments.clips)
