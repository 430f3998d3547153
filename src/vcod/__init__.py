"""Find, label and benchmark camouflaged objects in video."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from vcod.errors import VcodError as VcodError

if TYPE_CHECKING:
    from vcod.api.dataset import check_dataset as check_dataset
    from vcod.api.dataset import convert_dataset as convert_dataset
    from vcod.api.dataset import describe_dataset as describe_dataset
    from vcod.api.dataset import split_dataset as split_dataset
    from vcod.api.demo import demo as demo
    from vcod.api.detect import detect as detect
    from vcod.api.evaluate import evaluate as evaluate
    from vcod.api.export import export as export
    from vcod.api.inputs import find_sources as find_sources
    from vcod.api.project import import_inputs as import_inputs
    from vcod.api.simulate import simulate as simulate
    from vcod.api.track import track as track
    from vcod.api.train import train as train
    from vcod.datasets import open_dataset as open_dataset
    from vcod.detection.detections import Detections as Detections
    from vcod.detection.detector import Detector as Detector
    from vcod.evaluation.accumulator import Accumulator as Accumulator
    from vcod.evaluation.frame import score_frame as score_frame
    from vcod.evaluation.measures import Measure as Measure
    from vcod.models.encoders.registry import EncoderSpec as EncoderSpec
    from vcod.models.encoders.registry import register_encoder as register_encoder
    from vcod.models.oscnet.network import OSCNet as OSCNet
    from vcod.project import Project as Project
    from vcod.studio.server import annotate as annotate
    from vcod.tracking.marks import Mark as Mark
    from vcod.training.data.frame_pairs import FramePairs as FramePairs

# Imported on first use, so that `import vcod` stays quick and torch loads only for those who need it.
_HOMES = {
    "Detector": "vcod.detection.detector",
    "Detections": "vcod.detection.detections",
    "OSCNet": "vcod.models.oscnet.network",
    "FramePairs": "vcod.training.data.frame_pairs",
    "Measure": "vcod.evaluation.measures",
    "EncoderSpec": "vcod.models.encoders.registry",
    "register_encoder": "vcod.models.encoders.registry",
    "annotate": "vcod.studio.server",
    "check_dataset": "vcod.api.dataset",
    "convert_dataset": "vcod.api.dataset",
    "describe_dataset": "vcod.api.dataset",
    "split_dataset": "vcod.api.dataset",
    "open_dataset": "vcod.datasets",
    "demo": "vcod.api.demo",
    "detect": "vcod.api.detect",
    "evaluate": "vcod.api.evaluate",
    "export": "vcod.api.export",
    "Accumulator": "vcod.evaluation.accumulator",
    "score_frame": "vcod.evaluation.frame",
    "find_sources": "vcod.api.inputs",
    "Mark": "vcod.tracking.marks",
    "Project": "vcod.project",
    "import_inputs": "vcod.api.project",
    "simulate": "vcod.api.simulate",
    "track": "vcod.api.track",
    "train": "vcod.api.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'vcod' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return [*_HOMES, "VcodError"]
