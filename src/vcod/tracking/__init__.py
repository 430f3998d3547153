"""Prompts, and following the objects that they point to."""

from vcod.tracking.follower import Follower
from vcod.tracking.prompts import Click, Prompt
from vcod.tracking.segmenter import Segmenter
from vcod.tracking.segments import Segment

__all__ = ["Click", "Follower", "Prompt", "Segment", "Segmenter"]
