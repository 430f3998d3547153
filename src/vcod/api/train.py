"""`vcod train`: from data sets to a weights file."""

import json
import math
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vcod.datasets import open_dataset
from vcod.files import explaining_full_disk, replacing
from vcod.models.checkpoint import WEIGHTS_FILE
from vcod.progress import Progress, silent
from vcod.runtime.devices import choose_device
from vcod.training.comparison import Comparison, compare
from vcod.training.config import CONFIG_FILE, Config, read_config
from vcod.training.data.pictures import Pool
from vcod.training.data.preparation import prepare_examples
from vcod.training.data.splits import split_pools
from vcod.training.distributed import open_context
from vcod.training.folder import WORK_FOLDER, check_folder, claim_folder
from vcod.training.loop import fit
from vcod.training.plan import plan_training

SUMMARY_FILE = "summary.json"


@dataclass(frozen=True)
class TrainingResult:
    weights: Path
    history: list[dict[str, float]]
    """A row per validation, with `step`, `validation_iou` and `loss`."""
    saved_step: int
    """After which the weights were taken. It is 0 if fine-tuning did not better the starting ones."""
    validation_iou: float
    """Of the saved weights, on held-out pictures and on scenes made from them."""
    comparison: Comparison | None
    """With the weights that it started from, if any."""


def train(
    datasets: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    preset: str | None = None,
    weights: str | Path | None = None,
    config: str | Path | None = None,
    backbone: str | Path | None = None,
    resume: bool = False,
    unapproved: bool = False,
    device: str = "auto",
    feature_cache: str | Path | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> TrainingResult:
    """Train OSCNet, and write the weights that validate best to `out/weights.safetensors`.

    Of several processes only the main one gets figures: the others' `history` is empty.

    Args:
        preset: `small`, the default, `base` or `paper`. With `weights` it is theirs.
        weights: Trained weights to fine-tune, instead of starting from the bare backbone.
        config: A TOML file of settings, which the other arguments override.
        backbone: A folder or hub name to use instead of the preset's.
        resume: Go on from the last saved state in `out`, with its settings.
        unapproved: In a labelling project, use masks that await review too.
        feature_cache: A folder that keeps the frozen encoder's features for later runs.
        settings: Any field of `vcod.training.recipe.Recipe`, such as `steps`.
    """
    out = Path(out).absolute()
    paths = [Path(datasets)] if isinstance(datasets, str | Path) else [Path(path) for path in datasets]
    if resume and config is None and (out / CONFIG_FILE).exists():
        config = out / CONFIG_FILE
    run = plan_training(
        read_config(Path(config)) if config else Config(), preset, weights, backbone, settings
    )
    recipe, device = run.recipe, choose_device(device)
    work, saved = out / WORK_FOLDER, out / WEIGHTS_FILE
    features = Path(feature_cache).absolute() if feature_cache else work

    with (
        open_context(device, recipe) as context,
        explaining_full_disk(out, "add --resume to the same command"),
    ):
        opened = [open_dataset(path, unapproved=unapproved) for path in paths]
        pools = split_pools(opened, recipe.validation_share, recipe.seed, recipe.dataset_weights)
        record = run.as_config(paths, pools)
        check_folder(out, record, resume)
        network = run.network().to(context.device)
        context.wait()  # Every process has now seen the folder as it was.
        if context.is_main:
            claim_folder(out, record)
        else:
            progress = silent
        context.wait()
        loader, checks = prepare_examples(network, pools, recipe, work, features, context, progress)
        fitted = fit(network, loader, checks, recipe, out, context, progress, is_trained=bool(run.start))
        context.wait()
        if fitted is None:
            return TrainingResult(saved, [], 0, math.nan, None)

        backbone, start = run.architecture.backbone, run.start
        comparison = compare(start.path, saved, backbone, pools[1], device, progress) if start else None
        result = TrainingResult(saved, *fitted, comparison)
        _write_summary(result, pools[1], out / SUMMARY_FILE)
    shutil.rmtree(work)  # Last, since a run that is resumed before here needs it.
    return result


def _write_summary(result: TrainingResult, held_out: Pool, path: Path) -> None:
    summary = {
        "version": 1,
        "history": result.history,
        "saved_step": result.saved_step,
        "validation_iou": result.validation_iou,
        "comparison": result.comparison and vars(result.comparison),
        "held_out": [str(entry.sample.image) for entry in held_out.entries],
    }
    with replacing(path) as partial:
        partial.write_text(json.dumps(summary, indent=1))
