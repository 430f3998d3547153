"""From a torch module to a graph in which chosen lengths stay open, for OpenVINO and for ONNX."""

import inspect
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import torch
from torch import Tensor, nn
from torch.export import Dim, ExportedProgram


def capture(
    module: nn.Module, examples: Sequence[Tensor], shapes: Sequence[Sequence[int]]
) -> ExportedProgram:
    """Run `torch.export` on a module for inference.

    Args:
        examples: One for each input. Open lengths must be 2 or more here, or torch takes them as fixed.
        shapes: One for each input, with -1 where a length is open.
    """
    axes = [{axis: Dim.DYNAMIC for axis, length in enumerate(shape) if length < 0} for shape in shapes]
    by_parameter = inspect.signature(module.forward).bind(*axes).arguments
    # Views of one tensor would be captured as one input.
    inputs = tuple(example.detach().clone() for example in examples)
    with torch.no_grad(), quietly():
        return torch.export.export(module.eval(), inputs, dynamic_shapes=by_parameter)


@contextmanager
def quietly() -> Iterator[None]:
    """The exporters warn of their own deprecations and optional packages, on which no user can act."""
    logger = logging.getLogger("torch.onnx")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logger.setLevel(level)
