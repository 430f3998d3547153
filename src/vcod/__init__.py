"""Find, label and benchmark camouflaged objects in video."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vcod.errors import VcodError as VcodError

if TYPE_CHECKING:
    from vcod.api.demo import demo as demo
    from vcod.api.detect import detect as detect
    from vcod.api.train import train as train

# Imported on first use, so that `import vcod` stays quick and torch loads only for those who need it.
_HOMES = {
    "demo": "vcod.api.demo",
    "detect": "vcod.api.detect",
    "train": "vcod.api.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vcod' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*_HOMES, "VcodError"]
