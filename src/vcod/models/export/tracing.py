"""From a torch module to an ONNX graph in which no length is fixed."""

import io
import warnings
from collections.abc import Callable
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode

_OPSET = 17  # The first with layer normalisation.


class _UnflattenAsReshape(TorchFunctionMode):
    """The exporter gives the result of `unflatten` the example's shape, and folds that into the graph."""

    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is not Tensor.unflatten:
            return func(*args, **kwargs or {})
        tensor, axis, lengths = args
        axis %= tensor.ndim
        return tensor.reshape(*tensor.shape[:axis], *lengths, *tensor.shape[axis + 1 :])


def trace(module: nn.Module, examples: dict[str, NDArray[Any]], outputs: list[str]) -> onnx.ModelProto:
    """By TorchScript, as for OpenVINO. `examples` has an array for each input, by name and in order."""
    file = io.BytesIO()
    with torch.no_grad(), _UnflattenAsReshape(), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Tracing warns of each Python branch, and none depends on the data.
        torch.onnx.export(
            module.eval(),
            tuple(map(torch.from_numpy, examples.values())),
            file,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=_OPSET,
            input_names=list(examples),
            output_names=outputs,
            # The last axis of a picture holds its channels.
            dynamic_axes={name: list(range(min(2, one.ndim))) for name, one in examples.items()},
        )
    return onnx.load_from_string(file.getvalue())
