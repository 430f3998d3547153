"""A run's settings as TOML: read from a user's file, checked, and saved with the run."""

import tomllib
from pathlib import Path
from typing import Any, Literal, TypeVar

import tomli_w
from pydantic import BaseModel, ConfigDict, ValidationError

from vcod.errors import VcodError
from vcod.files import replacing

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
        return model.model_validate(values)
    except ValidationError as error:
        problem = error.errors()[0]
        reason = "there is no such setting" if problem["type"] == "extra_forbidden" else problem["msg"]
        raise VcodError(f"{where}{problem['loc'][0]}={problem['input']!r}: {reason}") from error


def read_config(path: Path) -> Config:
    try:
        return checked(Config, tomllib.loads(path.read_text("utf-8-sig")), f"{path}: ")
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise VcodError(f"{path} is not TOML in UTF-8: {error}") from error


def write_config(config: Config, path: Path) -> None:
    with replacing(path) as partial:
        partial.write_text(tomli_w.dumps(config.model_dump(exclude_none=True)), "utf-8")
