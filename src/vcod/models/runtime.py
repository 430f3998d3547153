"""What detection asks of a network, wherever it runs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from vcod.arrays import Floats, Pixels
from vcod.models.checkpoint import Checkpoint
from vcod.models.devices import choose_device


class Runtime(Protocol):
    def step(self, frame: Pixels, cues: Pixels, previous: Sequence[Any]) -> tuple[Floats, Sequence[Any]]:
        """Logits (rows, columns) at a quarter of the frame's size or so, and the next step's `previous`.

        `previous` is empty for a still or a first frame.
        """


def open_runtime(checkpoint: Checkpoint, device: str = "auto", backbone: str | Path | None = None) -> Runtime:
    # Each is imported only if chosen: torch alone takes longer to import than a short clip takes to run.
    if (device := choose_device(device)) == "cpu":
        from vcod.models.compiled import CompiledRuntime

        return CompiledRuntime(checkpoint, backbone)
    from vcod.models.streaming import EagerRuntime

    return EagerRuntime(checkpoint.load(backbone), device)
