"""Weights on disk: one safetensors file with the trained tensors and a header that describes the network.

Reading the header needs no torch, so a run that finds its compiled model in the cache never imports it.
"""

from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from vcod.errors import VcodError
from vcod.models.architecture import Architecture
from vcod.models.encoders.registry import EncoderSpec, get_encoder

FORMAT_VERSION = 2
WEIGHTS_FILE = "weights.safetensors"
SHIPPED_FOLDER = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    architecture: Architecture

    @property
    def encoder(self) -> EncoderSpec:
        return get_encoder(self.architecture.encoder)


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
        if version < FORMAT_VERSION:
            raise VcodError(f"{path} has weights format {version}, which no release wrote")
        return Checkpoint(path, Architecture.model_validate_json(header["architecture"]))
    except (SafetensorError, KeyError, ValueError) as error:
        raise VcodError(f"{path} is not a weights file written by `vcod train`, or it is damaged") from error


def header_of(architecture: Architecture) -> dict[str, str]:
    return {"vcod_format": str(FORMAT_VERSION), "architecture": architecture.model_dump_json()}
