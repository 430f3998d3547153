"""Makes a run's training and validation examples."""

import logging
import math
import shutil
from functools import partial
from pathlib import Path

from vcod.errors import VcodError
from vcod.models.encoders.registry import get_encoder
from vcod.models.oscnet.network import OSCNet
from vcod.progress import Progress
from vcod.training.data.examples import Maker, SceneExamples, as_filmed
from vcod.training.data.features import FeatureCache
from vcod.training.data.loaders import FreshLoader, Loader, StoredLoader
from vcod.training.data.pictures import Pool
from vcod.training.data.store import store_examples
from vcod.training.distributed import DistributedContext
from vcod.training.recipe import Recipe
from vcod.training.validation import Checks

logger = logging.getLogger(__name__)

# Four levels of two-byte features for each patch, with some examples of two frames; then the cues.
_BYTES_PER_PATCH_AND_CHANNEL, _BYTES_PER_PIXEL = 4 * 2 * 1.15, 3.5
_MOST_FILMED_CHECKS = 200
_SCENE_CHECKS_SHARE, _FEWEST_SCENE_CHECKS = 0.04, 100
# A threshold set on a few dozen would be at the mercy of one unlabelled animal.
_MOST_EMPTY_CHECKS = 200


def prepare_examples(
    network: OSCNet,
    pools: tuple[Pool, Pool],
    recipe: Recipe,
    work: Path,
    features: Path,
    context: DistributedContext,
    progress: Progress,
) -> tuple[Loader, Checks]:
    """What to train on, and what to validate on. Examples go in `work`, and frozen features in `features`."""
    architecture, (training, validation) = network.architecture, pools
    logger.info(
        "Training on %d pictures, with %d more held out for validation",
        *(len(pool.entries) for pool in pools),
    )
    every = math.ceil(len(validation.entries) / _MOST_FILMED_CHECKS)
    checks: list[Maker] = [partial(as_filmed, architecture, entry) for entry in validation.entries[::every]]
    if not get_encoder(architecture.encoder).frozen:
        loader = FreshLoader(training, architecture, recipe, context)
        return loader, Checks(store_examples(checks, work / "validation", None, context, progress), [])

    count = math.ceil(min(recipe.most_examples, len(training.entries) * recipe.examples_per_picture))
    scene_checks = min(count, max(_FEWEST_SCENE_CHECKS, round(_SCENE_CHECKS_SHARE * count)))
    empty_checks = min(count, _MOST_EMPTY_CHECKS)
    per_pixel = (
        _BYTES_PER_PIXEL + _BYTES_PER_PATCH_AND_CHANNEL * network.encoder.widths[0] / architecture.stride**2
    )
    _check_space(features, (count + len(checks) + scene_checks + empty_checks) * recipe.side**2 * per_pixel)

    habitats = recipe.model_copy(update={"scenes": {"empty": 1}})
    examples = SceneExamples(training, architecture, recipe).makers(count)
    checks += SceneExamples(validation, architecture, recipe).makers(scene_checks)
    empties = SceneExamples(validation, architecture, habitats).makers(empty_checks)
    cache = FeatureCache(network, features)
    stored, scored, calibrating = (
        store_examples(makers, work / name, cache, context, progress)
        for name, makers in (("training", examples), ("validation", checks), ("calibration", empties))
    )
    return StoredLoader(stored, recipe, context), Checks(scored, [one for one in calibrating if one.is_empty])


def _check_space(folder: Path, needed_bytes: float) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    kept = sum(file.stat().st_size for file in folder.glob("[!.]*.safetensors"))
    if (room := shutil.disk_usage(folder).free + kept) < needed_bytes:
        raise VcodError(
            f"the examples need about {needed_bytes / 1e9:.1f} GB in {folder}, "
            f"which has room for {room / 1e9:.1f}: free some space, or lower --most-examples"
        )
