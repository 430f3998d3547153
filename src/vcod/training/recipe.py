"""The settings of a training run."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt

from vcod.models.encoders.registry import get_encoder

_Factor = Annotated[float, Field(gt=0, le=1e6)]


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    epochs: float = Field(default=5, gt=0, le=1e6)
    """Passes over the examples."""
    steps: int = Field(default=0, ge=0, le=10**9)
    """Updates in all. Unless this is 0, it replaces `epochs`."""
    batch_size: int = Field(default=8, gt=0, le=65_536)
    """Examples in one update, over all processes and accumulation."""
    accumulation: PositiveInt = 1
    """Each process takes its share of a batch in this many pieces, which saves memory."""
    precision: Literal["auto", "bf16", "fp32"] = "auto"
    decoder_share: float = Field(default=0.8, ge=0, le=1)
    """The share of steps, from the first, that leave a frozen encoder's adapters be."""
    decoder_learning_rate: _Factor = 2.5e-3
    learning_rate: _Factor = 1e-3
    """For the steps in which everything is trained."""
    warm_up_share: float = Field(default=0.04, ge=0, lt=1)
    """In each of the two phases the rate rises for this share of the steps, then falls linearly to 0."""
    weight_decay: float = Field(default=0.05, ge=0, le=100)
    muon: bool = True
    """Train matrices with Muon, which gets further than AdamW in a short run."""
    side: int = Field(default=392, ge=32, le=2048)
    """Examples have about `side` × `side` pixels."""
    dataset_weights: tuple[_Factor, ...] = ()
    """How often each data set's pictures are drawn, compared with the usual."""
    validation_share: float = Field(default=0.07, gt=0, lt=1)
    validations: PositiveInt = 5
    """How many times the run is validated, evenly through it."""
    save_seconds: float = Field(default=60, ge=0)
    """How often the state is saved, which is the most work that a kill can lose."""
    borrow: str = ""
    """Weights of another preset, which start whichever layers have the same shape."""
    seed: int = Field(default=0, ge=0, lt=2**63)

    # The rest is for frozen encoders, whose examples are made once so that it sees each only once.
    examples_per_picture: PositiveFloat = 5
    most_examples: PositiveInt = 11000
    scenes: dict[Literal["natural", "distant", "empty", "disguised", "painted"], _Factor] = Field(
        default={"natural": 0.45, "distant": 0.23, "empty": 0.19, "disguised": 0.09, "painted": 0.04},
        min_length=1,
    )
    """How often each kind of scene is drawn."""
    close_share: float = Field(default=0.25, ge=0, le=0.5)
    """Examples like the crop that refines a small object: smaller, and enlarged from few pixels."""
    large_share: float = Field(default=0.08, ge=0, le=0.5)
    """Examples at about the size at which stills are detected."""
    two_frame_share: float = Field(default=0.05, ge=0, le=1)
    """Invented pairs whose previous frame the encoder sees too, at twice the cost. Real pairs always are."""
    still_share: float = Field(default=0.4, ge=0, le=1)
    """How often one of the other examples is shown without its motion cues."""


def default_recipe(encoder: str, *, fine_tuning: bool) -> Recipe:
    spec = get_encoder(encoder)
    return Recipe(**{**spec.recipe, **(spec.fine_tuning if fine_tuning else {})})
