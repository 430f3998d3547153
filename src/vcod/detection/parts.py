"""The parts of whole-clip detection, which can be switched off to measure what each is worth."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Parts:
    motion_candidates: bool = True
    closer_look: bool = True
    several_hypotheses: bool = True
    backward_pass: bool = True
    reanchoring: bool = True
    fusion: bool = True
