"""The few numbers that tell one OSCNet from another."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt


class Architecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    encoder: Literal["dinov2", "pvt_v2"]
    backbone: str
    """A Hugging Face model name, or a folder."""
    decoder_width: PositiveInt
    side: PositiveInt
    """Frames keep their shape and are resized to about `side` × `side` pixels in all."""
    still_side: PositiveInt
    """The same for stills, which have no motion to help and no frame rate to keep."""
    stride: PositiveInt
    """Each side of the network's input is a multiple of this."""
    taps: tuple[PositiveInt, ...] = ()
    """DINOv2: the blocks that give the first three levels. Later blocks are asymmetric."""
    adapter_rank: NonNegativeInt = 0
    detail_stem: bool = False
    """DINOv2: whether the decoder also sees fine edges and camera-compensated motion."""

    def input_size(self, height: int, width: int, *, still: bool = False) -> tuple[int, int]:
        """The (height, width) at which the network sees a frame."""
        # Very long pictures are squeezed, so that their short side keeps enough cells to work with.
        aspect = min(max(width / height, 1 / 4), 4)
        cells = (self.still_side if still else self.side) / self.stride
        return round(cells / aspect**0.5) * self.stride, round(cells * aspect**0.5) * self.stride


_SMALL = Architecture(
    encoder="dinov2",
    backbone="facebook/dinov2-small",
    decoder_width=128,
    side=448,
    still_side=616,
    stride=14,
    taps=(3, 8, 10),
    adapter_rank=32,
    detail_stem=True,
)
PRESETS = {
    "small": _SMALL,
    "base": _SMALL.model_copy(update={"backbone": "facebook/dinov2-base", "adapter_rank": 8}),
    "paper": Architecture(
        encoder="pvt_v2",
        backbone="OpenGVLab/pvt_v2_b2",
        decoder_width=128,
        side=512,
        still_side=512,
        stride=32,
    ),
}
