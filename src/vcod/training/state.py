"""What an interrupted run needs in order to go on, in safetensors so that no pickle is ever loaded."""

import json
from collections import defaultdict
from pathlib import Path
from typing import Any

from safetensors import safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.optim import Optimizer

from vcod.files import replacing
from vcod.models.oscnet import OSCNet


def save_state(
    path: Path, network: OSCNet, optimizers: list[Optimizer], history: list[dict[str, float]]
) -> None:
    tensors = {f"network/{name}": tensor for name, tensor in network.trained_state().items()}
    for optimizer in optimizers:
        for index, moments in optimizer.state_dict()["state"].items():
            tensors |= {f"{type(optimizer).__name__}/{index}/{name}": one for name, one in moments.items()}
    with replacing(path) as partial:
        on_cpu = {name: tensor.cpu().contiguous() for name, tensor in tensors.items()}
        save_file(on_cpu, partial, {"history": json.dumps(history)})


def restore_state(path: Path, network: OSCNet, optimizers: list[Optimizer]) -> list[dict[str, Any]]:
    """Returns a row for each epoch that had finished."""
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        group, name = key.rsplit("/", 1)
        groups[group][name] = tensor
    network.load_state_dict(groups["network"], strict=False)
    for optimizer in optimizers:
        prefix = f"{type(optimizer).__name__}/"
        moments = {
            int(key.removeprefix(prefix)): one for key, one in groups.items() if key.startswith(prefix)
        }
        optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    with safe_open(path, "pt") as file:
        return json.loads(file.metadata()["history"])
