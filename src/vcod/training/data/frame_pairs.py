"""Any data set's labelled frames as a torch `Dataset`."""

from collections.abc import Sequence

import torch
from torch import Tensor

from vcod.arrays import Pixels
from vcod.datasets import Dataset, open_dataset
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.limits import checked_size
from vcod.media.resizing import resize
from vcod.training.data.splits import entries_of


class FramePairs(torch.utils.data.Dataset[dict[str, Tensor]]):
    """Each labelled frame with the one before it. A still, or a scene's first frame, is its own previous.

    An item has `previous` and `current`, (3, H, W) float32 RGB from 0 to 1, and `mask`, (1, H, W) float32
    that is 0 or 1.

    Args:
        dataset: A folder in any layout that `open_dataset` knows.
        size: The side, or (height, width), to which all three are resized. None keeps each frame's own.
        split: `train`, `val`, `test` or `all`. By default it takes all but validation and test clips.
    """

    def __init__(
        self, dataset: PathLike | Dataset, size: int | Sequence[int] | None = 352, *, split: str | None = None
    ) -> None:
        self._size = None if size is None else checked_size(size)
        opened = dataset if isinstance(dataset, Dataset) else open_dataset(dataset)
        if split is None:
            clips = [clip for clip in opened.clips if clip.split not in ("val", "test")]
        else:
            clips = [clip for clip in opened.clips if split in ("all", clip.split)]
        self._entries = [entry for clip in clips for entry in entries_of(clip)]
        if not self._entries:
            splits = ", ".join(
                map(repr, ["all", *sorted({clip.split for clip in opened.clips if clip.split})])
            )
            raise VcodError(
                f"{opened.root} has no images with masks for {split or 'training'}: split takes {splits}"
            )

    def __len__(self) -> int:
        return len(self._entries)

    def __getitem__(self, index: int) -> dict[str, Tensor]:
        picture = self._entries[index].read_as_filmed()
        size = self._size or picture.alpha.shape

        def as_tensor(pixels: Pixels) -> Tensor:
            return torch.from_numpy(resize(pixels, size)).permute(2, 0, 1).contiguous() / 255

        return {
            "previous": as_tensor(picture.image if picture.previous is None else picture.previous),
            "current": as_tensor(picture.image),
            "mask": torch.from_numpy(resize(picture.alpha, size, linear=True) >= 0.5).float()[None],
        }
