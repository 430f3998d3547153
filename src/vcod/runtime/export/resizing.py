"""The resizing that detection does in Python and OpenCV, in operations that a graph can hold."""

import torch
from torch import Tensor
from torch.nn import functional as F

# In older torch, convolutions must be sure that their input fits 32-bit indices. The graph keeps no limit.
_MOST_CELLS = 128


def as_tensor(length: int) -> Tensor:
    """A length as a value in the graph. A branch on the number itself would keep only the example's side."""
    return torch.scalar_tensor(length, dtype=torch.int64)


def as_length(value: Tensor, most: int | None = None) -> int:
    """The reverse of `as_tensor`. The exporter is promised that it lies from 2 to `most`."""
    length: int = value.item()  # type: ignore[assignment]
    torch._check(length >= 2)  # Documented, despite its name.
    if most:
        torch._check(length <= most)
    return length


def input_cells(height: int, width: int, side: Tensor, stride: int) -> tuple[int, int]:
    """`Architecture.input_size` in strides, and in its precision, so that both round the same way."""
    root = (as_tensor(width).double() / as_tensor(height).double()).clamp(1 / 4, 4).sqrt()
    cells = side.double() / stride
    rows, columns = (as_length(count.round().long(), _MOST_CELLS) for count in (cells / root, cells * root))
    return rows, columns


def resize(pixels: Tensor, size: tuple[int, int]) -> Tensor:
    """As `vcod.media.resizing.resize`, for (height, width, 3). Gives whole numbers in float32."""
    height, width = pixels.shape[:2]
    planes = pixels.float().permute(2, 0, 1)
    # ONNX's own antialiasing is blurrier than the mean over areas that the network was trained with.
    shrunk = _area_weights(height, size[0]) @ planes @ _area_weights(width, size[1]).T
    enlarged = F.interpolate(planes[None], size, mode="bicubic")[0]
    resized = torch.where(as_tensor(size[0] * size[1]) < as_tensor(height * width), shrunk, enlarged)
    return resized.round().clamp(0, 255).permute(1, 2, 0)


def _area_weights(old: int, new: int) -> Tensor:
    """(new, old): the share of each new pixel that each old one covers, along one axis."""
    # In units of 1 / (old × new) of the axis, where every edge is a whole number.
    old_starts, new_starts = torch.arange(old)[None] * new, torch.arange(new)[:, None] * old
    overlaps = torch.minimum(old_starts + new, new_starts + old) - torch.maximum(old_starts, new_starts)
    return overlaps.float().clamp(min=0) / as_tensor(old).float()
