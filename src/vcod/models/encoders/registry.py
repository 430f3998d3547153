"""The encoders that OSCNet can be built on, and their presets. Reading this needs no torch."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from vcod.errors import VcodError
from vcod.models.architecture import Architecture

if TYPE_CHECKING:
    from vcod.models.encoders.base import Encoder


@dataclass(frozen=True)
class EncoderSpec:
    """All that the rest of vcod knows of an encoder."""

    name: str
    """The `model_type` in its backbone's `config.json`."""
    build: Callable[[dict[str, Any], Architecture], "Encoder"]
    """Makes it from that file's content."""
    patch_size: int
    """Each side of its input is a multiple of this many pixels."""
    frozen: bool = False
    """Only adapters are trained, so its features can be computed once and kept."""
    sparse: bool = False
    """It is a `SparseEncoder`."""
    recipe: Mapping[str, Any] = field(default_factory=dict)
    """Changes to the defaults of `vcod.training.recipe.Recipe`."""
    fine_tuning: Mapping[str, Any] = field(default_factory=dict)
    """Further changes, for a run that starts from trained weights."""


_ENCODERS: dict[str, EncoderSpec] = {}
PRESETS: dict[str, Architecture] = {}


def register_encoder(spec: EncoderSpec, **presets: Mapping[str, Any]) -> None:
    """Add an encoder. Each preset gives the fields of an `Architecture`, but for `encoder` and `stride`."""
    _ENCODERS[spec.name] = spec
    for name, fields in presets.items():
        PRESETS[name] = Architecture(encoder=spec.name, stride=spec.patch_size, **fields)


def get_encoder(name: str) -> EncoderSpec:
    if name not in _ENCODERS:
        raise VcodError(f"unknown encoder {name!r}: use {' or '.join(_ENCODERS)}, or register it first")
    return _ENCODERS[name]


def _imported_late(name: str) -> Callable[..., "Encoder"]:
    return lambda *arguments: pkgutil.resolve_name(f"{__package__}.{name}")(*arguments)


_DINOV2 = {"decoder_width": 128, "side": 448, "still_side": 616, "taps": (3, 8, 10), "detail_stem": True}
register_encoder(
    EncoderSpec(
        "dinov2",
        _imported_late("dinov2:Dinov2Encoder"),
        patch_size=14,
        frozen=True,
        sparse=True,
        fine_tuning={
            "steps": 300,
            "decoder_share": 0.65,
            "decoder_learning_rate": 1e-3,
            "learning_rate": 7e-4,
            "validation_share": 0.2,
            "validations": 3,
            "examples_per_picture": 15,
            "most_examples": 500,
            "scenes": {"natural": 0.66, "distant": 0.12, "empty": 0.17, "disguised": 0.05},
            "close_share": 0.12,
            "large_share": 0.12,
        },
    ),
    small=_DINOV2 | {"backbone": "facebook/dinov2-small", "adapter_rank": 32},
    base=_DINOV2 | {"backbone": "facebook/dinov2-base", "adapter_rank": 8},
)
register_encoder(
    EncoderSpec(
        "pvt_v2",
        _imported_late("pvt:PvtEncoder"),
        patch_size=32,
        # Section 4.2.1 of the MSVCOD paper. It gives no weight decay, so this is AdamW's usual one.
        recipe={
            "steps": 80_000,
            "batch_size": 12,
            "decoder_share": 0,
            "learning_rate": 1e-4,
            "warm_up_share": 0,
            "weight_decay": 0.01,
            "muon": False,
            "side": 512,
            "validations": 20,
            "save_seconds": 600,
        },
        fine_tuning={"steps": 10_000, "learning_rate": 1e-5},
    ),
    paper={"backbone": "OpenGVLab/pvt_v2_b2", "decoder_width": 128, "side": 512, "still_side": 512},
)
