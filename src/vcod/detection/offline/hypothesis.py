"""One guess at an object, followed through a stretch of frames."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from vcod.detection.clock import seconds_between
from vcod.detection.offline.evidence import Candidate, Evidence
from vcod.detection.offline.sightings import Examiner, Sighting
from vcod.masks import mask_iou
from vcod.tracking import Track

# An animal may give itself away on few frames, so a guess is judged by its best ones.
_TELLING_SHARE, _FEWEST_TELLING = 0.25, 3
_LOST_SECONDS = 2
_REPEATED_FRAMES, _SAME_OVERLAP = 3, 0.4
_EXPLAINED_SHARE = 0.25


@dataclass(eq=False)
class Hypothesis:
    key: int
    sightings: dict[Evidence, Sighting] = field(default_factory=dict)
    follower: Track | None = None
    """At the last frame of the stretch, unless the object was lost before it."""
    credit: float = 0
    """Score carried over from earlier windows, in 0..1."""
    first_seen_seconds: float = math.inf
    last_seen_seconds: float = -math.inf

    @property
    def score(self) -> float:
        """From 0 to 1: the mean support on its most telling frames."""
        supports = [
            (one.support + one.support * one.agreement) / 2 for one in self.sightings.values() if one.seen
        ]
        count = max(_FEWEST_TELLING, round(_TELLING_SHARE * len(supports)))
        return max(self.credit, sum(sorted(supports)[-count:]) / min(count, max(1, len(self.sightings))))

    @property
    def merit(self) -> float:
        """How much of the evidence it accounts for, which decides between rivals for one object."""
        return sum(one.worth for one in self.sightings.values())

    def explains(self, candidate: Candidate) -> bool:
        sighting = self.sightings.get(candidate.evidence)
        return sighting is not None and sighting.region[candidate.region].mean() > _EXPLAINED_SHARE

    def is_on(self, evidence: Evidence) -> bool:
        return evidence in self.sightings and self.sightings[evidence].tracked.is_present

    def worth_on(self, evidence: Evidence) -> float:
        return self.sightings[evidence].worth if evidence in self.sightings else 0

    def coincides(self, evidence: Evidence, other: Sighting) -> bool:
        """Whether its mask on this frame and the other are mostly the same."""
        return (
            evidence in self.sightings
            and mask_iou(self.sightings[evidence].region, other.region) > _SAME_OVERLAP
        )

    def meetings(self, other: "Hypothesis") -> int:
        return sum(self.coincides(*item) for item in other.sightings.items())

    def add(self, evidence: Evidence, sighting: Sighting) -> None:
        self.sightings[evidence] = sighting
        if sighting.tracked.is_present:
            self.first_seen_seconds = min(self.first_seen_seconds, evidence.start_seconds)
            self.last_seen_seconds = max(self.last_seen_seconds, evidence.end_seconds)

    def extend(
        self,
        examiner: Examiner,
        follower: Track,
        frames: Iterable[Evidence],
        others: Sequence["Hypothesis"] = (),
    ) -> bool:
        """Follow the object through frames in either order. False if it was lost, or is one of `others`."""
        repeated = 0
        for evidence in frames:
            sighting = examiner.examine(evidence, follower.step(evidence.pixels))
            self.add(evidence, sighting)
            missing_seconds = max(
                seconds_between(self.last_seen_seconds, evidence.start_seconds),
                seconds_between(evidence.end_seconds, self.first_seen_seconds),
            )
            repeated = repeated + 1 if any(other.coincides(evidence, sighting) for other in others) else 0
            if missing_seconds >= _LOST_SECONDS or repeated >= _REPEATED_FRAMES:
                return False
        return True

    def forget(self, gone: Sequence[Evidence], share_kept: float) -> None:
        self.credit = share_kept * self.score
        for evidence in gone:
            self.sightings.pop(evidence, None)
