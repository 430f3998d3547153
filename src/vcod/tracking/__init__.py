"""Prompts, and following the objects that they point to."""

from vcod.tracking.both_ways import follow_both_ways
from vcod.tracking.follower import Follower
from vcod.tracking.prompts import Click, Prompt
from vcod.tracking.propagation import Prompts, propagate
from vcod.tracking.protocol import ObjectTracker, Track
from vcod.tracking.segmenter import Segmenter
from vcod.tracking.segments import Segment, paint_instances

__all__ = [
    "Click",
    "Follower",
    "ObjectTracker",
    "Prompt",
    "Prompts",
    "Segment",
    "Segmenter",
    "Track",
    "follow_both_ways",
    "paint_instances",
    "propagate",
]
