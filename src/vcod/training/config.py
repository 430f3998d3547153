"""A run's settings as TOML: read from a user's file, checked, and saved with the run."""

import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, TypeVar

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from vcod.errors import VcodError
from vcod.files import replacing
from vcod.models.architecture import Architecture
from vcod.training.recipe import Recipe

CONFIG_FILE = "config.toml"

Model = TypeVar("Model", bound=BaseModel)


class Config(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    version: Literal[1] = 1
    preset: str | None = None
    weights: str | None = None
    architecture: dict[str, Any] = {}
    """Changes to the preset's."""
    recipe: dict[str, Any] = {}
    data: dict[str, Any] = {}
    """A record of what a run was trained on. It sets nothing."""


def checked(model: type[Model], values: dict[str, Any], where: str = "") -> Model:
    try:
        settings = model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        reason = _unknown(name, model) if problem["type"] == "extra_forbidden" else problem["msg"]
        raise VcodError(f"{where}{name}={problem['input']!r:.200}: {reason}") from error
    for name, value in values.items():
        # Pydantic would read true as 1.
        if isinstance(value, bool) and not isinstance(getattr(settings, name, value), bool):
            raise VcodError(f"{where}{name}={value}: Input should be a number")
    return settings


def _unknown(name: str, model: type[BaseModel]) -> str:
    for table, other in (("recipe", Recipe), ("architecture", Architecture)):
        if name in other.model_fields:
            return f"there is no such setting here: put it under [{table}]"
    if name in Config.model_fields:
        return "there is no such setting here: put it above the first [table]"
    close = get_close_matches(name.lower(), model.model_fields, n=1)
    return "there is no such setting" + (f": did you mean {close[0]}?" if close else "")


def read_config(path: Path) -> Config:
    try:
        return checked(Config, tomllib.loads(path.read_text("utf-8-sig")), f"{path}: ")
    except (ValueError, RecursionError) as error:  # Bad syntax, bytes or numbers, and endless brackets.
        raise VcodError(f"{path} is not TOML in UTF-8: {error}") from error


def write_config(config: Config, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(tomli_w.dumps(config.model_dump(exclude_none=True)), "utf-8")
