"""Choosing the runtime for a device."""

from pathlib import Path

from vcod.models.checkpoint import Checkpoint
from vcod.runtime.base import Runtime
from vcod.runtime.devices import choose_device, has_bfloat16


def open_runtime(
    checkpoint: Checkpoint, device: str = "auto", backbone: str | Path | None = None, *, exact: bool = False
) -> Runtime:
    """`exact` keeps to float32 where the device has bfloat16."""
    # Each is imported only if chosen: torch alone takes longer to import than a short clip takes to run.
    if (device := choose_device(device)) == "cpu":
        from vcod.runtime.compiled import CompiledRuntime, CompiledSparseRuntime

        kind = CompiledSparseRuntime if checkpoint.encoder.sparse else CompiledRuntime
        return kind(checkpoint, backbone, exact=exact)
    from vcod.models.oscnet.network import OSCNet
    from vcod.runtime.eager import EagerRuntime

    return EagerRuntime(
        OSCNet.from_checkpoint(checkpoint, backbone), device, half=not exact and has_bfloat16(device)
    )
