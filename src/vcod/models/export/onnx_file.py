"""A network as one ONNX model, which describes itself."""

from importlib.metadata import version
from typing import NamedTuple

import numpy as np
import onnx

from vcod.models.checkpoint import SHIPPED_FOLDER, Checkpoint
from vcod.models.cues import CUE_CHANNELS
from vcod.models.export.script import SCRIPT_FILE
from vcod.models.export.tracing import trace
from vcod.models.export.whole_step import ABSENT, WholeStep
from vcod.models.oscnet import OSCNet

FORMAT_VERSION = 1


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


def as_onnx(network: OSCNet, presence_gain: float, licence: str) -> bytes:
    examples = {"frame": np.zeros((48, 64, 3), np.uint8), **ABSENT}
    model = trace(WholeStep(network, presence_gain), examples, list(_OUTPUTS))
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
