"""Weights on disk: one safetensors file with the trained tensors and a header that describes the network.

Reading the header needs no torch, so a run that finds its compiled model in the cache never imports it.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from safetensors import SafetensorError, safe_open

from vcod.errors import VcodError
from vcod.files import replacing
from vcod.models.architecture import Architecture

if TYPE_CHECKING:
    from vcod.models.oscnet import OSCNet

FORMAT_VERSION = 2
WEIGHTS_FILE = "weights.safetensors"
SHIPPED_FOLDER = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    architecture: Architecture
    version: int

    def load(self, backbone: str | Path | None = None) -> "OSCNet":
        """The network, ready for inference on the CPU."""
        from safetensors.torch import load_file

        from vcod.models.migrations import from_format_1
        from vcod.models.oscnet import OSCNet

        network = OSCNet(self.architecture, backbone)
        tensors = load_file(self.path)
        expected = network.trained_state()
        if self.version == 1:
            tensors = from_format_1(tensors, expected)
        for name in sorted(tensors.keys() | expected.keys()):
            if name not in tensors or name not in expected or tensors[name].shape != expected[name].shape:
                used = backbone or self.architecture.backbone
                raise VcodError(f"{self.path} does not fit the backbone {used}: see {name}")
        network.load_state_dict(tensors, strict=False)
        return network.eval()


def open_checkpoint(weights: str | Path) -> Checkpoint:
    """`weights` names shipped weights, a weights file, or the folder of a training run."""
    shipped = {path.stem: path for path in SHIPPED_FOLDER.glob("*.safetensors")}
    path = shipped.get(weights, Path(weights)) if isinstance(weights, str) else weights
    if path.is_dir():
        path /= WEIGHTS_FILE
    if not path.is_file():
        raise VcodError(
            f"{path}: no such weights. Give a file, a training run's folder, or one of: {', '.join(shipped)}"
        )
    try:
        with safe_open(path, "numpy") as file:
            header = file.metadata() or {}
        if (version := int(header["vcod_format"])) > FORMAT_VERSION:
            raise VcodError(f"{path} has weights format {version}, which needs a newer vcod")
        return Checkpoint(path, Architecture.model_validate_json(header["architecture"]), version)
    except (SafetensorError, KeyError, ValueError) as error:
        raise VcodError(f"{path} is not a weights file written by `vcod train`, or it is damaged") from error


def save_checkpoint(network: "OSCNet", path: Path) -> None:
    from safetensors.torch import save

    header = {"vcod_format": str(FORMAT_VERSION), "architecture": network.architecture.model_dump_json()}
    tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in network.trained_state().items()}
    with replacing(path) as partial:
        partial.write_bytes(save(tensors, header))
