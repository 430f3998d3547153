"""OpenVINO, with its telemetry out of reach. Nothing else in the package may import it."""

import sys
from typing import TYPE_CHECKING, Any

# Importing OpenVINO sends a usage event unless this package is missing, and `None` makes it missing.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]

import openvino as ov  # noqa: E402

if TYPE_CHECKING:
    from torch import Tensor, nn
    from torch.export import ExportedProgram

VERSION: str = ov.__version__
Graph = Any

_core = ov.Core()


def convert(module: "nn.Module", examples: list["Tensor"], shapes: list[list[int]]) -> Graph:
    """Capture a module. In `shapes`, which has one entry per input, -1 leaves a length open.

    This calls the front end itself: `ov.convert_model` reports usage if the program imported OpenVINO first.
    """
    from vcod.runtime.capture import capture, quietly

    program = capture(module, examples, shapes)
    try:
        graph = _translated(program)
    except ov.frontend.OpConversionFailure:
        # OpenVINO knows torch's core operators, and only some others. Reducing to those takes twice as long.
        with quietly():
            graph = _translated(program.run_decompositions())
    for parameter, example, shape in zip(graph.get_parameters(), examples, shapes, strict=True):
        parameter.set_element_type(ov.Type(example.detach().numpy().dtype))
        parameter.set_partial_shape(ov.PartialShape(shape))
    graph.validate_nodes_and_infer_types()
    return graph


def _translated(program: "ExportedProgram") -> Graph:
    from openvino.frontend.pytorch.fx_decoder import TorchFXPythonDecoder

    decoder = TorchFXPythonDecoder.from_exported_program(program)  # The front end does not keep it alive.
    frontend = ov.frontend.FrontEndManager().load_by_framework("pytorch")
    return frontend.convert(frontend.load(decoder))


def save(graph: Graph, path: str) -> None:
    ov.save_model(graph, path, compress_to_fp16=False)


def read(path: str) -> Graph:
    return _core.read_model(path)


def limit_threads(count: int) -> None:
    """For the models that this process compiles from now on, which otherwise use every core."""
    _core.set_property("CPU", {"INFERENCE_NUM_THREADS": count})


def compile_for_cpu(graph: Graph, *, exact: bool = False, concurrent: bool = False) -> Any:
    """Use bfloat16 where the CPU has instructions for it, unless `exact`, and float32 elsewhere.

    `concurrent` gives each core its own request, which is faster when no frame waits for another.
    """
    has_bfloat16 = "BF16" in _core.get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    settings = {
        "PERFORMANCE_HINT": "THROUGHPUT" if concurrent else "LATENCY",
        "INFERENCE_PRECISION_HINT": "bf16" if has_bfloat16 and not exact else "f32",
        "ENABLE_CPU_PINNING": False,  # Decoding and writing share these cores.
    }
    return _core.compile_model(graph, "CPU", settings)
