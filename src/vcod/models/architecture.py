"""The few numbers that tell one OSCNet from another."""

from pydantic import BaseModel, ConfigDict, NonNegativeInt, PositiveInt

PRESENCE_GAIN = 3
"""No pixel's logit exceeds this times its frame's. Presence then dims a mask only when it is nearly even."""


class Architecture(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    encoder: str
    """Its name in `vcod.models.encoders.registry`."""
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
    """For a plain ViT: the blocks that give the first three levels. Later blocks are asymmetric."""
    adapter_rank: NonNegativeInt = 0
    detail_stem: bool = False
    """For a plain ViT: whether the decoder also sees fine edges and camera-compensated motion."""

    def input_size(self, height: int, width: int, *, still: bool = False) -> tuple[int, int]:
        """The (height, width) at which the network sees a frame."""
        # Very long pictures are squeezed, so that their short side keeps enough cells to work with.
        aspect = min(max(width / height, 1 / 4), 4)
        cells = (self.still_side if still else self.side) / self.stride
        return round(cells / aspect**0.5) * self.stride, round(cells * aspect**0.5) * self.stride

    @property
    def cue_patch_size(self) -> int:
        """The pixels that make a patch of the motion cues. Without a stem, cues only serve to find cuts."""
        return self.stride if self.detail_stem else 14
