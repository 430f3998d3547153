"""The resizing that detection does in Python and OpenCV, in operations that a graph can hold.

Lengths are tensors here, since a traced graph would keep a Python number for every later frame.
"""

from typing import TypeAlias

import torch
from torch import Tensor
from torch.nn import functional as F

Size: TypeAlias = tuple[Tensor, Tensor]
"""(height, width)."""


def size_of(image: Tensor) -> Size:
    """Of (height, width, channels). While a module is traced, a shape holds tensors."""
    height, width = (torch.scalar_tensor(length, dtype=torch.int64) for length in image.shape[:2])
    return height, width


def input_size(size: Size, side: Tensor, stride: int) -> Size:
    """As `Architecture.input_size`, and in its precision, so that both round the same way."""
    root = (size[1].double() / size[0].double()).clamp(1 / 4, 4).sqrt()
    cells = side.double() / stride
    return (cells / root).round().long() * stride, (cells * root).round().long() * stride


def resize(pixels: Tensor, size: Size) -> Tensor:
    """As `vcod.models.cues.resize`, for (height, width, 3). Gives whole numbers in float32."""
    height, width = size_of(pixels)
    planes = pixels.float().permute(2, 0, 1)
    # ONNX's own antialiasing is blurrier than the mean over areas that the network was trained with.
    shrunk = _area_weights(height, size[0]) @ planes @ _area_weights(width, size[1]).T
    enlarged = F.interpolate(planes[None], size, mode="bicubic")[0]  # type: ignore[arg-type]
    resized = torch.where(size[0] * size[1] < height * width, shrunk, enlarged)
    return resized.round().clamp(0, 255).permute(1, 2, 0)


def _area_weights(old: Tensor, new: Tensor) -> Tensor:
    """(new, old): the share of each new pixel that each old one covers, along one axis."""
    # In units of 1 / (old × new) of the axis, where every edge is a whole number.
    old_starts, new_starts = torch.arange(old)[None] * new, torch.arange(new)[:, None] * old  # type: ignore[call-overload]
    overlaps = torch.minimum(old_starts + new, new_starts + old) - torch.maximum(old_starts, new_starts)
    return overlaps.float().clamp(min=0) / old.float()
