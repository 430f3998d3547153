"""The settings in which published harnesses differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from vcod.errors import VcodError
from vcod.evaluation.measures import LOWER_IS_BETTER, MEASURES, Measure

Averaging: TypeAlias = Literal["clips", "frames", "objects"]


@dataclass(frozen=True)
class Protocol:
    name: str
    skip_first: int = 0
    """Labelled frames left out at the start of each clip."""
    skip_last: int = 0
    averaging: Averaging = "clips"
    """What counts equally in a mean."""
    resize: Literal["bilinear", "bicubic"] = "bilinear"
    stretch: bool = False
    """Each prediction is stretched to fill [0, 1], unless it is constant."""
    hard: bool = False
    """Each prediction is cut at 0.5 before anything is measured."""
    rewards_empty: bool = False
    """On a frame with no object, predicting nothing scores 1 in Dice, IoU and weighted F, not 0."""
    boundaries: bool = False
    """J&F is measured too."""
    measures: tuple[Measure, ...] = ()
    """The user's own."""

    @property
    def columns(self) -> tuple[str, ...]:
        """The keys of all measures, in the order of every table."""
        return *MEASURES, *(measure.name for measure in self.measures)

    def is_lower_better(self, key: str) -> bool:
        return key in LOWER_IS_BETTER or any(one.name == key and one.lower_is_better for one in self.measures)

    def describe(self) -> str:
        """The name and settings in one line, for a table's caption."""
        ends = (("first", self.skip_first), ("last", self.skip_last))
        skipped = " and ".join(end if count == 1 else f"{end} {count}" for end, count in ends if count)
        frames = f"all labelled frames but each clip's {skipped}" if skipped else "every labelled frame"
        reading = "stretched per frame" if self.stretch else "cut at 0.5" if self.hard else "as stored"
        return f"Protocol {self.name}: {frames}, predictions {reading}, mean over {self.averaging}"


PROTOCOLS = {
    protocol.name: protocol
    for protocol in (
        Protocol("strict", rewards_empty=True),
        Protocol("moca-mask", skip_last=2, resize="bicubic", stretch=True),
        Protocol("cad", resize="bicubic", stretch=True),
        Protocol("pysod", averaging="frames", stretch=True),
        Protocol(
            "davis",
            skip_first=1,
            skip_last=1,
            averaging="objects",
            hard=True,
            rewards_empty=True,
            boundaries=True,
        ),
    )
}


def get_protocol(protocol: str | Protocol, measures: Sequence[Measure] = ()) -> Protocol:
    """By its name, with any further measures."""
    if not isinstance(protocol, Protocol) and protocol not in PROTOCOLS:
        raise VcodError(f"there is no protocol {protocol!r}: choose from {', '.join(PROTOCOLS)}")
    if not isinstance(measures, Sequence) or not all(isinstance(one, Measure) for one in measures):
        raise VcodError(f"measures is a list of vcod.Measure(name, function), not {measures!r:.80}")
    rules = protocol if isinstance(protocol, Protocol) else PROTOCOLS[protocol]
    return replace(rules, measures=(*rules.measures, *measures))
