"""Dividing scored frames by an attribute."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any

from vcod.errors import VcodError
from vcod.evaluation.selection import Selection
from vcod.evaluation.sheet import Row, group

UNSPECIFIED = "unspecified"
SIZES = ("empty", "tiny (under 0.5%)", "small (0.5–2%)", "medium (2–10%)", "large (10% or more)")
_SIZE_LIMITS = (0.005, 0.02, 0.1)
_MAX_CLIPS_UNASKED = 50


def check_attribute(attribute: str, selection: Selection) -> None:
    recorded = {name for clip in selection.clips for name in clip.attributes}
    if any(frame.categories for clip in selection.clips for frame in clip.frames):
        recorded.add("category")
    known = ["clip", "size", *sorted(recorded)]
    if attribute not in known:
        raise VcodError(
            f"no clip of {selection.dataset.root} records {attribute!r}: choose from {', '.join(known)},"
            " or give attributes in a CSV file with --attributes"
        )


def telling_attributes(selection: Selection) -> list[str]:
    """The groupings that a report shows unasked: those that divide the clips and fit on a page."""
    terms = {
        name: {clip.attributes.get(name) for clip in selection.clips}
        for name in ("category", "scene", "motion")
    }
    by_clip = ["clip"] if 1 < len(selection.clips) <= _MAX_CLIPS_UNASKED else []
    return [*(name for name, used in terms.items() if len(used) > 1), "size", *by_clip]


def group_rows(rows: Sequence[Row], attribute: str, selection: Selection) -> dict[str, list[int]]:
    """The positions of the rows in each group, with the groups in their customary order."""
    clips = {clip.name: clip for clip in selection.clips}
    categories: dict[tuple[str, str], Mapping[Any, str]] = {
        (clip.name, frame.name): frame.categories
        for clip in selection.clips
        for frame in clip.frames
        if frame.categories
    }

    def term(row: Row) -> str:
        clip = clips[row.clip]
        if attribute == "clip":
            return clip.name
        if attribute == "size":
            return SIZES[1 + bisect_right(_SIZE_LIMITS, row.object_share) if row.object_share else 0]
        if attribute == "category" and (own := categories.get((row.clip, row.frame))):
            if row.object_id in own:
                return own[row.object_id]
            if attribute not in clip.attributes:
                return " and ".join(sorted(set(own.values())))
        return clip.attributes.get(attribute) or UNSPECIFIED

    groups = group(map(term, rows))
    customary = SIZES if attribute == "size" else selection.dataset.vocabulary(attribute)
    return {name: groups[name] for name in (*customary, *groups) if name in groups}
