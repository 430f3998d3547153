"""A data set against the MSVCOD paper's collection rules, R1 to R6.

The paper states the rules in words. The thresholds that make them checkable are ours.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from vcod.datasets.model import VOCABULARIES
from vcod.datasets.statistics import ClipStatistics, Statistics

GOOD_MATCH = 0.5
MATCHED_SHARE = 0.75
SMALL_SIZE = 0.01
LARGE_SIZE = 0.1
ELONGATED = 3.0
SCALE_CHANGE = 2.0
MSVCOD_CLIPS = 162
MSVCOD_FRAMES = 9486

Verdict = Literal["met", "partly met", "not met", "unknown"]


@dataclass(frozen=True)
class Rule:
    name: str
    requirement: str
    verdict: Verdict
    evidence: str


def coverage(statistics: Statistics) -> list[Rule]:
    clips = statistics.clips

    def terms(attribute: str) -> Iterable[str]:
        return (item.clip.attributes[attribute] for item in clips if attribute in item.clip.attributes)

    categories = (category for clip in clips for category in clip.categories)
    return [
        Rule("R1", "Objects match their surroundings", *_camouflage(statistics.subjects)),
        Rule("R2", "A variety of scenes", *_variety("scene", terms("scene"))),
        Rule("R3", "Various types of target", *_variety("category", categories)),
        Rule("R4", "Varied size and shape", *_shapes(statistics.subjects)),
        Rule("R5", "Various motion patterns", *_variety("motion", terms("motion"))),
        Rule("R6", "Large and densely annotated", *_scale(statistics)),
    ]


def _verdict(held: float, needed: float) -> Verdict:
    return "met" if held >= needed else "partly met" if 2 * held >= needed else "not met"


def _camouflage(subjects: list[ClipStatistics]) -> tuple[Verdict, str]:
    matches = [match for subject in subjects if (match := subject.match) is not None]
    if not matches:
        return "unknown", "Measuring it needs images with masks."
    good = sum(match >= GOOD_MATCH for match in matches)
    evidence = (
        f"{good:,} of {len(matches):,} have a match of {GOOD_MATCH} or more; {MATCHED_SHARE:.0%} should."
    )
    return _verdict(good, MATCHED_SHARE * len(matches)), evidence


def _variety(attribute: str, terms: Iterable[str]) -> tuple[Verdict, str]:
    """A user's own terms count as much as MSVCOD's."""
    counts, defaults = Counter(terms), VOCABULARIES[attribute]
    if not counts:
        return "unknown", f"No clip has a {attribute}. Give one in a CSV file with --attributes."
    evidence = f"Clips: {', '.join(f'{term} {count}' for term, count in counts.most_common())}."
    if missing := [term for term in defaults if term not in counts]:
        evidence += f" Missing: {', '.join(missing)}."
    return _verdict(len(counts), len(defaults)), evidence


def _shapes(subjects: list[ClipStatistics]) -> tuple[Verdict, str]:
    sized = [subject for subject in subjects if subject.size]
    if not sized:
        return "unknown", "No frame has an object of known size."
    kinds: dict[str, Callable[[ClipStatistics], bool]] = {
        f"small (under {SMALL_SIZE:.0%} of the frame)": lambda s: (s.size or 0) < SMALL_SIZE,
        f"large (over {LARGE_SIZE:.0%})": lambda s: (s.size or 0) > LARGE_SIZE,
        f"elongated ({ELONGATED:g}:1)": lambda s: (s.elongation or 0) >= ELONGATED,
        f"changing in area ({SCALE_CHANGE:g}×)": lambda s: (s.scale_change or 0) >= SCALE_CHANGE,
    }
    counts = {kind: sum(map(is_kind, sized)) for kind, is_kind in kinds.items()}
    evidence = ", ".join(f"{count:,} {kind}" for kind, count in counts.items())
    return _verdict(sum(map(bool, counts.values())), len(kinds)), f"{evidence}."


def _scale(statistics: Statistics) -> tuple[Verdict, str]:
    clips = statistics.dataset.clips
    videos = sum(not clip.stills for clip in clips)
    masked, frames = sum(len(clip.labelled_frames) for clip in clips), sum(len(clip.frames) for clip in clips)
    evidence = (
        f"Video clips: {videos:,}. Frames with a mask: {masked:,} of {frames:,}. "
        f"MSVCOD has {MSVCOD_CLIPS} and {MSVCOD_FRAMES:,}."
    )
    return _verdict(min(videos / MSVCOD_CLIPS, masked / MSVCOD_FRAMES), 1), evidence
