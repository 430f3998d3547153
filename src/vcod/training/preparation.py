"""Makes a run's training and validation examples."""

import logging
import shutil
from functools import partial
from pathlib import Path

from vcod.errors import VcodError
from vcod.models.oscnet import OSCNet
from vcod.progress import Progress
from vcod.training.examples import ExampleMaker
from vcod.training.features import FeatureCache
from vcod.training.pictures import Pool
from vcod.training.recipe import Recipe
from vcod.training.store import Stored, store_examples

logger = logging.getLogger(__name__)

_BYTES_PER_PIXEL = 22  # Features, cues and target, with some examples of two frames.
_MOST_VALIDATION_EXAMPLES = 400


def prepare_examples(
    network: OSCNet,
    training: Pool,
    validation: Pool,
    recipe: Recipe,
    work: Path,
    features: Path,
    progress: Progress,
) -> tuple[list[Stored], list[Stored]]:
    """Examples go in `work`, and the features of a frozen encoder in `features`."""
    counts = [
        min(most, max(1, round(len(pool.entries) * recipe.examples_per_picture)))
        for pool, most in ((training, recipe.most_examples), (validation, _MOST_VALIDATION_EXAMPLES))
    ]
    _check_space(features, sum(counts) * recipe.side**2 * _BYTES_PER_PIXEL)
    logger.info(
        "Making %d examples from %d pictures, with %d more pictures held apart for validation",
        counts[0],
        len(training.entries),
        len(validation.entries),
    )
    cache = FeatureCache(network, features) if network.architecture.encoder == "dinov2" else None
    maker = ExampleMaker(training, network.architecture, recipe)
    examples = [partial(maker.augmented, index) for index in range(counts[0])]
    maker = ExampleMaker(validation, network.architecture, recipe)
    checks = [partial(maker.plain, entry) for entry in validation.entries if not entry.neighbours][
        : counts[1]
    ]
    checks += [partial(maker.augmented, index) for index in range(counts[1])]
    return (
        store_examples(examples, work / "training", cache, progress),
        store_examples(checks, work / "validation", cache, progress),
    )


def _check_space(folder: Path, needed_bytes: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    room = shutil.disk_usage(folder).free + sum(file.stat().st_size for file in folder.glob("*.safetensors"))
    if room < needed_bytes:
        raise VcodError(
            f"the examples need about {needed_bytes / 1e9:.1f} GB in {folder}, "
            f"which has room for {room / 1e9:.1f}: free some space, or lower --most-examples"
        )
