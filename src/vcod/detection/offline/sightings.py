"""Both models' opinions of one object on one frame."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from vcod.arrays import Floats, Mask
from vcod.detection.offline.evidence import Candidate, Evidence
from vcod.detection.postprocess.regions import keep_regions
from vcod.detection.predictor import Predictor
from vcod.masks import mask_iou
from vcod.masks.boxes import Box
from vcod.tracking import Click, ObjectTracker, Prompt
from vcod.tracking.segments import Segment, sigmoid
from vcod.tracking.windows import whole, window_around


@dataclass(frozen=True, eq=False)
class Sighting:
    tracked: Segment
    """The tracker's mask."""
    region: Mask
    """That mask on the evidence's grid."""
    seen: Segment | None
    """The detector's mask at that place."""
    agreement: float
    """The IoU of the two, times the detector's belief in its own."""
    support: float
    """From 0 to 1: how well the frame's appearance and motion bear the tracker out, unprompted."""

    @property
    def is_seen(self) -> bool:
        return self.seen is not None and self.seen.is_present

    @property
    def worth(self) -> float:
        """From 0 to 1: decides between masks for one frame."""
        return (self.agreement + self.support) / 2 * self.tracked.quality


@dataclass(frozen=True)
class Parts:
    """Those of best mode that can be switched off, to measure what each is worth."""

    motion_candidates: bool = True
    crop_refinement: bool = True
    several_hypotheses: bool = True
    backward_pass: bool = True


@dataclass(frozen=True)
class Examiner:
    predictor: Predictor
    tracker: ObjectTracker
    parts: Parts = Parts()

    def examine(self, evidence: Evidence, tracked: Segment, seen: Segment | None = None) -> Sighting:
        region = evidence.region(tracked)
        if tracked.box is None:
            return Sighting(tracked, region, None, 0, 0)
        seen = seen or self.look(evidence, tracked.box, region)
        agreement = seen.presence * mask_iou(region, evidence.region(replace(seen, presence=1)))
        support = evidence.appearance(region) * (2 + evidence.motion(region)) / 3
        return Sighting(tracked, region, seen, agreement, support)

    def look(self, evidence: Evidence, box: Box, region: Mask) -> Segment:
        """What the detector sees that touches a region: from close up if it is small and that shows it."""
        output, frame = evidence.output, whole(evidence.pixels.shape)
        if self.parts.crop_refinement and (crop := self.predictor.refine(output, box)):
            close = _touching(evidence, region, *crop)
            if close.is_present:
                return close
        return _touching(evidence, region, frame, output.logits, output.presence)

    def outline(self, evidence: Evidence, seen: Segment) -> Sighting | None:
        """The tracker's best reading of what the detector saw."""
        if seen.box is None:
            return None
        # Given the detector's map itself, the tracker copies its blunt edges and fills the gaps between legs.
        depth = cv2.distanceTransform(np.pad(seen.mask()[seen.box.window], 1).view(np.uint8), cv2.DIST_L2, 3)
        x, y = cv2.minMaxLoc(depth)[3]
        prompt = Prompt(box=seen.box, clicks=(Click(seen.box.x + x - 1, seen.box.y + y - 1),))
        readings = self.tracker.segment(evidence.pixels, prompt, window_around(seen.box, seen.shape))
        sightings = (self.examine(evidence, reading, seen) for reading in readings)
        return max(sightings, key=lambda sighting: sighting.worth, default=None)

    def verify(self, candidate: Candidate) -> Segment:
        return self.look(candidate.evidence, candidate.box, candidate.region)


def _touching(evidence: Evidence, region: Mask, window: Box, logits: Floats, presence: float) -> Segment:
    """The detector's answer for a window, without the objects that lie clear of a region."""
    shape = evidence.pixels.shape[:2]
    near = cv2.resize(
        region[window.rescaled(shape, region.shape).window].astype(np.float32), logits.shape[::-1]
    )
    logits = keep_regions(logits, near > 0)
    # A crisp map's sure core is nearly all of its generous outline.
    return Segment(shape, window, logits, mask_iou(logits > 1, logits > -1), float(sigmoid(presence)))
