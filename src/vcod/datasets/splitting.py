"""Dividing a data set into train and test without letting one video into both."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from vcod.concurrency import parallel_map
from vcod.datasets.attributes import divide
from vcod.datasets.duplicates import fingerprint, near_duplicates
from vcod.datasets.model import Clip, Dataset, Sample
from vcod.datasets.stratifying import choose_test_groups
from vcod.errors import VcodError
from vcod.progress import Progress, silent, with_progress

logger = logging.getLogger(__name__)

_PART_NUMBER = re.compile(r"[ ._-]\d+$")
_SMALL_FAMILY = 3


class Assignment(NamedTuple):
    clip: Clip
    frame: str
    """Empty for a whole clip. Stills are assigned one by one."""
    split: str


@dataclass(frozen=True)
class Split:
    dataset: Dataset
    """With the new splits, ready to be converted or trained on."""
    assignments: list[Assignment]

    def table(self) -> tuple[list[str], list[list[str]]]:
        """The header and rows of an attributes file that holds the split and all other attributes."""
        rows = [
            {"clip": clip.name, "frame": frame, **clip.attributes, "split": side}
            for clip, frame, side in self.assignments
        ]
        used = (column for row in rows for column, cell in row.items() if cell)
        header = list(dict.fromkeys(["clip", *["frame"] * any(row["frame"] for row in rows), "split", *used]))
        return header, [[row.get(column, "") for column in header] for row in rows]


class _Unit(NamedTuple):
    """What cannot be divided: a clip, or one still."""

    clip: Clip
    frames: tuple[Sample, ...]

    @property
    def strata(self) -> list[Hashable]:
        scene, category = self.clip.attributes.get("scene"), self.clip.attributes.get("category")
        return [("both", scene, category, self.clip.stills), ("scene", scene), ("category", category)]


def split(dataset: Dataset, test_fraction: float = 0.25, seed: int = 0, progress: Progress = silent) -> Split:
    if not 0 < test_fraction < 1:
        raise VcodError(f"the test fraction must be between 0 and 1, not {test_fraction}")
    units = [
        _Unit(clip, frames)
        for clip in dataset.clips
        for frames in ([(frame,) for frame in clip.frames] if clip.stills else [clip.frames])
    ]
    links = list(_same_source(units, test_fraction))
    groups = _connected(len(units), links)
    if len(groups) < 2:
        raise VcodError(f"{dataset.root} is all from one video, so any test set would leak into training")
    stricter = _connected(len(units), [*links, *_look_alike(units, progress)])
    if len(stricter) > 1:
        groups = stricter
    else:
        logger.warning("near-duplicate frames link all the clips, so train and test are bound to look alike")
    chosen = choose_test_groups(
        [[units[index].strata for index in group] for group in groups], test_fraction, seed
    )
    in_test = {index for number in chosen for index in groups[number]}

    assignments, by_clip = [], defaultdict[str, dict[str, str]](dict)
    for index, (clip, frames) in enumerate(units):
        side = "test" if index in in_test else "train"
        assignments.append(Assignment(clip, frames[0].name if clip.stills else "", side))
        by_clip[clip.name].update((frame.name, side) for frame in frames)
    clips = tuple(part for clip in dataset.clips for part in divide(clip, by_clip[clip.name]))
    return Split(replace(dataset, clips=clips), assignments)


def _same_source(units: list[_Unit], test_fraction: float) -> Iterator[tuple[int, int]]:
    """Clips with one `source` or, if they have none, named as parts of one video: `owl_4.1` and `owl_4.2`."""
    peers = Counter(unit.strata[0] for unit in units)
    families: dict[tuple[str, str], list[int]] = defaultdict(list)
    for index, (clip, _) in enumerate(units):
        if source := clip.attributes.get("source"):
            families["source", source].append(index)
        elif not clip.stills:
            name, stem = "", clip.name
            while name != stem:
                families["name", stem].append(index)
                name, stem = stem, _PART_NUMBER.sub("", stem)
    for key, members in families.items():
        # A family too large for the test set, such as `clip_001` to `clip_200`, is mere numbering.
        limit = max(
            _SMALL_FAMILY, test_fraction * sum(peers[s] for s in {units[i].strata[0] for i in members})
        )
        if key[0] == "source" or (len(members) <= limit and len(members) < len(units)):
            yield from ((members[0], index) for index in members[1:])


def _look_alike(units: list[_Unit], progress: Progress) -> list[tuple[int, int]]:
    images = [
        (index, frame.image) for index, unit in enumerate(units) for frame in unit.frames if frame.image
    ]
    owners = [index for index, _ in images]
    prints = with_progress(
        parallel_map(fingerprint, (image for _, image in images)), "Comparing frames", len(images), progress
    )
    return [(owners[first], owners[second]) for first, second in near_duplicates(list(prints), owners)]


def _connected(count: int, links: Iterable[tuple[int, int]]) -> list[list[int]]:
    groups = [[index] for index in range(count)]
    for first, second in links:
        smaller, larger = sorted((groups[first], groups[second]), key=len)
        if smaller is not larger:
            larger += smaller
            for index in smaller:
                groups[index] = larger
    return [group for index, group in enumerate(groups) if group[0] == index]
