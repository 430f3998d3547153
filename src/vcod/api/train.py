"""`vcod train`: from data sets to a weights file."""

import json
import math
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vcod.datasets import open_dataset
from vcod.detection.evidence import overlap
from vcod.detection.observer import Observer
from vcod.detection.online import OnlineDetector
from vcod.files import replacing
from vcod.media.frame import Frame
from vcod.models.checkpoint import WEIGHTS_FILE
from vcod.models.devices import choose_device
from vcod.progress import Progress, silent
from vcod.training.config import CONFIG_FILE, Config, read_config
from vcod.training.loop import fit
from vcod.training.machines import open_machines
from vcod.training.pictures import Pool
from vcod.training.preparation import prepare_examples
from vcod.training.runs import WORK_FOLDER, check_folder, claim_folder, plan_run
from vcod.training.splits import split_pools

SUMMARY_FILE = "summary.json"
_MOST_COMPARED_FRAMES = 60


@dataclass(frozen=True)
class Comparison:
    """Fast mode's IoU at 0.5 on labelled frames that fine-tuning held apart."""

    before: float
    after: float
    frames: int


@dataclass(frozen=True)
class TrainingResult:
    weights: Path
    history: list[dict[str, float]]
    """A row per validation, with `step`, `validation_iou` and `loss`. Only the main process has any."""
    comparison: Comparison | None
    """With the weights that it started from, if any."""

    @property
    def validation_iou(self) -> float:
        """Of the saved weights, on held-apart pictures and on scenes made from them."""
        return max(row["validation_iou"] for row in self.history)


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
    run = plan_run(read_config(Path(config)) if config else Config(), preset, weights, backbone, settings)
    recipe, device = run.recipe, choose_device(device)
    opened = [open_dataset(path, unapproved=unapproved) for path in paths]
    pools = split_pools(opened, recipe.validation_share, recipe.seed, recipe.dataset_weights)
    record = run.as_config(
        {
            "datasets": [str(path.resolve()) for path in paths],
            "pictures": [len(pool.entries) for pool in pools],
        }
    )
    check_folder(out, record, resume)

    work = out / WORK_FOLDER
    with open_machines(device, recipe) as machines:
        network = run.network().to(machines.device)
        if machines.is_main:
            claim_folder(out, record)
        else:
            progress = silent
        machines.wait()
        features = Path(feature_cache).absolute() if feature_cache else work
        feed, validation = prepare_examples(network, pools, recipe, work, features, machines, progress)
        history = fit(network, feed, validation, recipe, out, machines, progress, is_trained=bool(run.start))
        machines.wait()
        if not machines.is_main:
            return TrainingResult(out / WEIGHTS_FILE, [], None)
    shutil.rmtree(work)

    comparison = None
    if run.start:
        before, after = (
            OnlineDetector(Observer(path, device, run.architecture.backbone))
            for path in (run.start.path, out)
        )
        comparison = _compare(before, after, pools[1], progress)
    result = TrainingResult(out / WEIGHTS_FILE, history, comparison)
    _write_summary(result, pools[1], out / SUMMARY_FILE)
    return result


def _compare(
    before: OnlineDetector, after: OnlineDetector, held_apart: Pool, progress: Progress
) -> Comparison:
    entries = held_apart.entries[:: math.ceil(len(held_apart.entries) / _MOST_COMPARED_FRAMES)]
    scores: list[list[float]] = []
    for entry in entries:
        picture = entry.read_as_filmed()
        frames = [Frame(pixels, "", 0) for pixels in (picture.previous, picture.image) if pixels is not None]
        stills, truth = not (entry.before or entry.after), picture.alpha > 0.5
        found = (list(one.predict(frames, stills=stills))[-1].probability > 127 for one in (before, after))
        scores.append([overlap(mask, truth) if (mask | truth).any() else 1 for mask in found])
        progress("Comparing before and after", len(scores), len(entries))
    means = np.mean(scores, axis=0)
    return Comparison(float(means[0]), float(means[1]), len(entries))


def _write_summary(result: TrainingResult, held_apart: Pool, path: Path) -> None:
    summary = {
        "version": 1,
        "history": result.history,
        "comparison": result.comparison and vars(result.comparison),
        "held_apart": [str(entry.sample.image) for entry in held_apart.entries],
    }
    with replacing(path) as partial:
        partial.write_text(json.dumps(summary, indent=1))
