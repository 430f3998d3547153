"""A network as one ONNX model, which describes itself."""

from importlib.metadata import version
from typing import NamedTuple

import onnx
import torch

from vcod.models.checkpoint import SHIPPED_FOLDER, Checkpoint
from vcod.models.oscnet.network import OSCNet
from vcod.motion.cues import CUE_CHANNELS
from vcod.runtime.capture import capture, quietly
from vcod.runtime.export.any_size import without_branches_on_size
from vcod.runtime.export.script import SCRIPT_FILE
from vcod.runtime.export.whole_step import ABSENT, WholeStep

FORMAT_VERSION = 1
_OPSET = 18  # The oldest that the exporter writes.


class _Port(NamedTuple):
    shape: tuple[str | int, ...]
    meaning: str


_INPUTS = {
    "frame": _Port(("height", "width", 3), "uint8 RGB, of any size. A still needs no other input."),
    "cues": _Port(
        ("rows", "columns", CUE_CHANNELS),
        f"Optional, for video: uint8 maps of what moved since the frame before, made by {SCRIPT_FILE}.",
    ),
    "memory": _Port(("length",), "Optional, for video: next_memory of the frame before, within a scene."),
}
_OUTPUTS = {
    "probability": _Port(("height", "width"), "float32 from 0 to 1: that each pixel is part of an object."),
    "presence": _Port((), "float32 from 0 to 1: that the frame holds an object. It caps probability."),
    "next_memory": _Port(("next_length",), "float32: the next frame's memory."),
}

_SHIPPED_TERMS = (
    "For non-commercial research only, like the data that these weights were trained on: "
    "CAMO, COD10K, DAVIS 2016, CVC-ClinicDB and Kvasir-SEG."
)
_OTHER_TERMS = (
    "For non-commercial research only, if these weights were fine-tuned from, or borrow from, those that "
    "ship with vcod. The terms of their training data and of their backbone apply too."
)


def licence_of(checkpoint: Checkpoint) -> str:
    """A weights file does not say where it started from, so only the shipped ones' terms are certain."""
    return _SHIPPED_TERMS if checkpoint.path.parent == SHIPPED_FOLDER else _OTHER_TERMS


def as_onnx(network: OSCNet, licence: str) -> bytes:
    model = _graph_of(WholeStep(network))
    # An input that is also an initializer may be left out.
    model.graph.initializer.extend(onnx.numpy_helper.from_array(one, name) for name, one in ABSENT.items())
    ports = _INPUTS | _OUTPUTS
    for value in (*model.graph.input, *model.graph.output):
        shape, meaning = ports[value.name]
        value.CopyFrom(
            onnx.helper.make_tensor_value_info(value.name, value.type.tensor_type.elem_type, shape, meaning)
        )
    model.producer_name, model.producer_version = "vcod", version("vcod")
    model.doc_string = "OSCNet, which finds camouflaged objects in stills and video. Not a medical device."
    onnx.helper.set_model_props(
        model,
        {
            "vcod_export": str(FORMAT_VERSION),
            "licence": licence,
            # Without the backbone, which may be a path on this machine.
            "architecture": network.architecture.model_dump_json(exclude={"backbone"}),
            **{f"input.{name}": port.meaning for name, port in _INPUTS.items()},
            **{f"output.{name}": port.meaning for name, port in _OUTPUTS.items()},
        },
    )
    return model.SerializeToString()


def _graph_of(step: WholeStep) -> onnx.ModelProto:
    frame, cues = (
        torch.zeros(48, 64, 3, dtype=torch.uint8),
        torch.zeros(2, 3, CUE_CHANNELS, dtype=torch.uint8),
    )
    shapes = [[-1 if isinstance(one, str) else one for one in port.shape] for port in _INPUTS.values()]
    with quietly(), without_branches_on_size():
        program = torch.onnx.export(
            capture(step, [frame, cues, torch.zeros(5)], shapes),
            opset_version=_OPSET,
            input_names=list(_INPUTS),
            output_names=list(_OUTPUTS),
            verbose=False,
        )
    assert program
    model: onnx.ModelProto = program.model_proto
    graph = model.graph
    # The exporter notes where each node came from, with the paths of this machine.
    for part in (graph, *graph.node, *graph.value_info, *graph.initializer):
        part.ClearField("metadata_props")
    return model
