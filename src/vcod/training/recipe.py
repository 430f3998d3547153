"""The settings of a training run."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    examples_per_picture: PositiveFloat = 5
    """Augmented examples are made once, so that the frozen part of the encoder sees each only once."""
    most_examples: PositiveInt = 9000
    """Bounds the features on disk, at about 3.4 MB an example."""
    epochs: PositiveInt = 6
    decoder_share: float = Field(default=0.67, ge=0, le=1)
    """The share of epochs, from the first, that leave a frozen encoder's adapters be."""
    batch_size: PositiveInt = 8
    decoder_learning_rate: PositiveFloat = 2.5e-3
    learning_rate: PositiveFloat = 1e-3
    """For the epochs in which everything is trained."""
    weight_decay: float = Field(default=0.05, ge=0)
    muon: bool = True
    """Train matrices with Muon, which gets further than AdamW in a short run."""
    side: PositiveInt = 392
    """Examples have about `side` × `side` pixels."""
    scenes: dict[Literal["natural", "distant", "empty", "disguised"], PositiveFloat] = {
        "natural": 0.47,
        "distant": 0.25,
        "empty": 0.19,
        "disguised": 0.09,
    }
    """How often each kind of scene is drawn."""
    two_frame_share: float = Field(default=0.1, ge=0, le=1)
    """Invented pairs whose previous frame the encoder sees too, at twice the cost. Real pairs always are."""
    still_share: float = Field(default=0.45, ge=0, le=1)
    """How often one of the other examples is shown without its motion cues."""
    validation_share: float = Field(default=0.07, gt=0, lt=1)
    seed: int = Field(default=0, ge=0)


RECIPES = {
    "small": Recipe(),
    # Without a detail stem, all that this preset knows of motion comes through the encoder.
    "paper": Recipe(
        learning_rate=1e-4, decoder_share=0, muon=False, batch_size=12, side=512, two_frame_share=0.5
    ),
}
