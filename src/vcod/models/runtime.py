"""What detection asks of a network, wherever it runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from vcod.arrays import Floats, Pixels
from vcod.models.checkpoint import Checkpoint
from vcod.models.devices import choose_device


class Step(NamedTuple):
    logits: Floats
    """Where the object is, if there is one: (rows, columns), at about a quarter of the frame's size."""
    presence: float
    """The logit of there being an object."""
    memory: Sequence[Any]
    """The next step's `previous`."""


class Runtime(Protocol):
    def step(self, frame: Pixels, cues: Pixels, previous: Sequence[Any]) -> Step:
        """`previous` is empty for a still or a first frame."""


def open_runtime(checkpoint: Checkpoint, device: str = "auto", backbone: str | Path | None = None) -> Runtime:
    # Each is imported only if chosen: torch alone takes longer to import than a short clip takes to run.
    if (device := choose_device(device)) == "cpu":
        from vcod.models.compiled import CompiledRuntime

        return CompiledRuntime(checkpoint, backbone)
    from vcod.models.streaming import EagerRuntime

    return EagerRuntime(checkpoint.load(backbone), device)
