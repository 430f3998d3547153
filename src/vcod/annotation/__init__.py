"""The labelling pipeline: keyframes, propagation both ways, four candidates, and review."""

from vcod.annotation.budget import frames_to_draw, guided_budget
from vcod.annotation.candidates import Candidate, Candidates, candidates
from vcod.annotation.clicking import Clicker
from vcod.annotation.flags import Flag, Flagger, FlagKind, review_flags
from vcod.annotation.propagation import needs_propagation, propagate
from vcod.annotation.proposals import Proposal, Proposer
from vcod.annotation.schedules import Schedule
from vcod.annotation.steps import Step, StepKind, next_step
from vcod.tracking import Segmenter as Tracker

__all__ = [
    "Candidate",
    "Candidates",
    "Clicker",
    "Flag",
    "FlagKind",
    "Flagger",
    "Proposal",
    "Proposer",
    "Schedule",
    "Step",
    "StepKind",
    "Tracker",
    "candidates",
    "frames_to_draw",
    "guided_budget",
    "needs_propagation",
    "next_step",
    "propagate",
    "review_flags",
]
