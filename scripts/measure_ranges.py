"""Measures the ranges with which a backbone runs in 8-bit integers, and saves them in the package.

python scripts/measure_ranges.py WEIGHTS TRAINING_DATASET...
"""

import argparse
import random
from pathlib import Path

from safetensors.torch import save_file

from vcod.datasets import open_dataset
from vcod.media.images import read_image
from vcod.models.backbone import find_backbone
from vcod.models.checkpoint import open_checkpoint
from vcod.models.compiled import ranges_file
from vcod.models.cues import resize
from vcod.models.integers import measure_ranges

PICTURES_PER_DATASET = 10

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("weights")
    parser.add_argument("datasets", type=Path, nargs="+")
    arguments = parser.parse_args()
    checkpoint, rng = open_checkpoint(arguments.weights), random.Random(0)
    pictures = (
        read_image(sample.image)
        for path in arguments.datasets
        for _, sample in rng.sample(list(open_dataset(path).samples()), PICTURES_PER_DATASET)
    )
    frames = (resize(pixels, checkpoint.architecture.input_size(*pixels.shape[:2])) for pixels in pictures)
    ranges = measure_ranges(checkpoint.load(), frames)
    path = ranges_file(find_backbone(checkpoint.architecture.backbone))
    path.parent.mkdir(exist_ok=True)
    about = {"backbone": checkpoint.architecture.backbone}
    save_file({name: tensor.half() for name, tensor in ranges.items()}, path, about)
    print(path)
