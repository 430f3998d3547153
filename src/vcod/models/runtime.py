"""What detection asks of a network, wherever it runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from vcod.arrays import Floats, Pixels
from vcod.models.checkpoint import Checkpoint
from vcod.models.devices import choose_device, has_bfloat16


class Steps(NamedTuple):
    logits: Floats
    """Where the object is, if there is one: (frames, rows, columns), at about a quarter of their size."""
    presences: list[float]
    """For each frame, the logit of there being an object."""
    memory: Sequence[Any]
    """The next call's `previous`. It depends on the last frame alone."""


class Runtime(Protocol):
    batch_size: int

    def run(self, frames: Sequence[Pixels], cues: Sequence[Pixels], previous: Sequence[Any]) -> Steps:
        """Up to `batch_size` consecutive frames of a scene. `previous` is empty at the scene's start."""


def open_runtime(
    checkpoint: Checkpoint,
    device: str = "auto",
    backbone: str | Path | None = None,
    *,
    exact: bool = False,
) -> Runtime:
    """`exact` keeps to float32 where the device has bfloat16."""
    # Each is imported only if chosen: torch alone takes longer to import than a short clip takes to run.
    if (device := choose_device(device)) == "cpu":
        from vcod.models.compiled import CompiledRuntime

        return CompiledRuntime(checkpoint, backbone, exact=exact)
    from vcod.models.streaming import EagerRuntime

    return EagerRuntime(checkpoint.load(backbone), device, half=not exact and has_bfloat16(device))
