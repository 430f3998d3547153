"""Torch 2.9 and 2.10 branch on sizes in two places, which they cannot do where a size depends on data."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.overrides import TorchFunctionMode


@contextmanager
def without_branches_on_size() -> Iterator[None]:
    """Pooling asks whether a side is odd, and convolution whether its input is large enough for oneDNN."""
    with torch.backends.mkldnn.flags(enabled=False, allow_tf32=None), _PoolingAsConvolution():
        yield


class _PoolingAsConvolution(TorchFunctionMode):
    def __torch_function__(
        self, func: Callable[..., Any], types: Any, args: Any = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        return (_mean_of_blocks if func is F.avg_pool2d else func)(*args, **kwargs or {})


def _mean_of_blocks(maps: Tensor, side: int) -> Tensor:
    """`avg_pool2d` of (batch, channels, height, width)."""
    channels = maps.shape[1]
    return F.conv2d(maps, torch.full((channels, 1, side, side), side**-2), stride=side, groups=channels)
