"""What an interrupted run needs in order to go on, in safetensors so that no pickle is ever loaded."""

import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save
from torch import Tensor
from torch.optim import Optimizer

from vcod.errors import VcodError
from vcod.files import replacing
from vcod.models.oscnet.network import OSCNet

STATE_FILE = "state.safetensors"
_FORMAT_VERSION = "1"


@dataclass(eq=False)
class State:
    network: OSCNet
    optimizers: list[Optimizer]
    step: int = 0
    """How many are done."""
    losses: list[float] = field(default_factory=list)
    """Since the last validation."""
    history: list[dict[str, float]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)
    """The trained tensors that validated best."""

    def save(self, path: Path) -> None:
        groups = {"network": self.network.trained_state(), "best": self.best}
        for optimizer in self.optimizers:
            moments = optimizer.state_dict()["state"]
            groups |= {f"{type(optimizer).__name__}/{index}": moments[index] for index in moments}
        tensors = {
            f"{group}/{name}": tensor.cpu().contiguous()
            for group in groups
            for name, tensor in groups[group].items()
        }
        counts = json.dumps([self.step, self.losses, self.history])
        with replacing(path) as partial:
            partial.write_bytes(save(tensors, {"vcod_state": _FORMAT_VERSION, "progress": counts}))

    def restore(self, path: Path) -> None:
        try:
            with safe_open(path, "pt") as file:
                self.step, self.losses, self.history = json.loads(file.metadata()["progress"])
        except (SafetensorError, KeyError) as error:
            raise VcodError(f"{path} is damaged, so this run cannot be resumed") from error
        groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
        # Not mapped into memory: Windows could not replace the file while its tensors live.
        for key, tensor in load(path.read_bytes()).items():
            group, name = key.rsplit("/", 1)
            groups[group][name] = tensor
        self.network.load_state_dict(groups["network"], strict=False)
        self.best = groups["best"]
        for optimizer in self.optimizers:
            prefix = f"{type(optimizer).__name__}/"
            moments = {
                int(key.removeprefix(prefix)): one for key, one in groups.items() if key.startswith(prefix)
            }
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
