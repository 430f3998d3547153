"""A run's folder, in which nothing of a user's or of another run is replaced."""

import shutil
from pathlib import Path
from typing import Any

from vcod.errors import VcodError
from vcod.models.checkpoint import WEIGHTS_FILE
from vcod.training.config import CONFIG_FILE, Config, read_config, write_config
from vcod.training.state import STATE_FILE

WORK_FOLDER = ".examples"
# These change how an update is computed, and not what it is.
_FREE_TO_CHANGE = ("accumulation", "precision", "save_seconds")


def _has_begun(out: Path) -> bool:
    return any((out / name).exists() for name in (WEIGHTS_FILE, STATE_FILE))


def check_folder(out: Path, config: Config, resume: bool) -> None:
    """Never replace trained weights or a user's settings, nor go on with a run under other settings."""
    saved = out / CONFIG_FILE
    earlier = read_config(saved) if saved.exists() else None
    if earlier and not earlier.data:
        raise VcodError(
            f"{saved} would be replaced by the run's own settings: rename it, or choose another folder"
        )
    if not _has_begun(out):
        return
    if not resume or earlier is None:
        advice = "add --resume, or choose" if earlier else "choose"
        raise VcodError(f"{out} already holds a training run: {advice} another folder")
    now, then = (_flat(one) for one in (config, earlier))
    if changed := [key for key in now if now[key] != then.get(key) and key not in _FREE_TO_CHANGE]:
        raise VcodError(f"cannot resume with other {' and '.join(changed)} than in {saved}")


def claim_folder(out: Path, config: Config) -> None:
    """Examples that an abandoned start made under other settings are of no use."""
    if not _has_begun(out) and not (
        (out / CONFIG_FILE).exists() and read_config(out / CONFIG_FILE) == config
    ):
        shutil.rmtree(out / WORK_FOLDER, ignore_errors=True)
    write_config(config, out / CONFIG_FILE)


def _flat(config: Config) -> dict[str, Any]:
    return {"weights": config.weights} | config.architecture | config.recipe | config.data
