"""Finding each frame's prediction in a method's folder, however the method laid it out."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from vcod.datasets.model import Clip, Sample
from vcod.errors import VcodError
from vcod.media.names import composed, usable_name

_log = logging.getLogger(__name__)

_SUFFIXES = (".png", ".tif", ".tiff", ".bmp", ".webp", ".jpg", ".jpeg")
"""Of files that share a stem, the earliest here is the prediction."""
_INNER_FOLDERS = (
    "pred",
    "preds",
    "prediction",
    "predictions",
    "",
    "masks",
    "mask",
    "imgs",
    "images",
    "frame",
    "frames",
)
"""Where in a clip's folder its predictions lie, best first. Some methods copy the name of their input."""
_TRUTH_FOLDERS = ("gt", "gt_object", "groundtruth", "ground truth", "ground_truth")
"""Methods keep a copy of the ground truth beside their results, and it would score perfectly."""
_MAX_DEPTH = 5
_NAMED_IN_ERROR = 5


def locate(
    root: Path, clips: Sequence[Clip], scored: Mapping[str, Sequence[Sample]]
) -> dict[str, list[Path]]:
    """The file for each of the `scored` frames, by clip. Any that is missing is an error."""
    listing = _list_pictures(root)
    by_name: dict[str, list[Path]] = {}
    for folder in listing:
        for name in set(_parts(folder)[-2:]):
            by_name.setdefault(name, []).append(folder)
    frame_names = Counter(frame.name for clip in clips for frame in clip.frames)
    aliases = {clip.name: _aliases(clip) for clip in clips}
    bearers = Counter(alias for names in aliases.values() for alias in names)
    found, missing = {}, []
    for clip in clips:
        own = (alias for alias in aliases[clip.name] if alias == (clip.name,) or bearers[alias] == 1)
        folders = next(filter(None, (_named_after(alias, by_name.get(alias[-1], [])) for alias in own)), [])
        if not folders and all(frame_names[frame.name] == 1 for frame in clip.frames):
            folders = _unnamed(root, clip, listing)
        folder = _only_one(folders, clip) or root / clip.name
        files = _match(clip, listing.get(folder, {}))
        found[clip.name] = [folder / files[frame.name] for frame in scored[clip.name] if frame.name in files]
        missing += [(clip, frame, folder) for frame in scored[clip.name] if frame.name not in files]
    if missing:
        raise VcodError(_describe_missing(root, missing))
    return found


def _list_pictures(root: Path) -> dict[Path, dict[str, str]]:
    """File names by stem, for each folder that has any."""
    if not root.is_dir():
        raise VcodError(f"{root}: no such folder of predictions")
    listing = {}
    for parent, folders, names in os.walk(root, followlinks=True):
        folder = Path(parent)
        too_deep = len(folder.parts) - len(root.parts) >= _MAX_DEPTH
        skipped = [name for name in folders if too_deep or name[0] == "." or name.lower() in _TRUTH_FOLDERS]
        folders[:] = sorted({*folders} - {*skipped, "__MACOSX"})
        ranked = [
            (_SUFFIXES.index(suffix), name)
            for name in names
            if name[0] != "." and (suffix := name[name.rfind(".") :].lower()) in _SUFFIXES
        ]
        if ranked:
            listing[folder] = {
                composed(name.rpartition(".")[0]): name for _, name in sorted(ranked, reverse=True)
            }
    return listing


def _parts(folder: Path) -> tuple[str, ...]:
    return Path(composed(os.path.abspath(folder))).parts  # noqa: PTH100 (resolving a link would lose its name)


def _aliases(clip: Clip) -> list[tuple[str, ...]]:
    """The paths by which a method may know a clip: our name for it, then the ends of its own path."""
    stored = _parts(clip.folder) if clip.folder else ()
    ends = [stored[-length:] for length in (3, 2, 1) if stored]
    # Given several Imgs folders, `vcod detect` tells them apart by their parents.
    detected = [(usable_name(clip.name),), (f"{clip.name}_Imgs",)]
    return list(dict.fromkeys([(clip.name,), *ends, *detected]))


def _named_after(wanted: tuple[str, ...], folders: Iterable[Path]) -> list[Path]:
    """The likeliest folders among those that bear the clip's name, or lie just inside one that does."""
    ranks = {}
    for folder in folders:
        parts = _parts(folder)
        if parts[-len(wanted) :] == wanted:
            ranks[folder] = _INNER_FOLDERS.index("")
        elif parts[-len(wanted) - 1 : -1] == wanted and folder.name.lower() in _INNER_FOLDERS:
            ranks[folder] = _INNER_FOLDERS.index(folder.name.lower())
    return _least(ranks)


def _unnamed(root: Path, clip: Clip, listing: Mapping[Path, Mapping[str, str]]) -> list[Path]:
    """The folders with most of a clip's frames, whose names no other clip shares."""
    folders = list(listing)
    if not clip.stills:  # Other clips' frames are numbered just like this one's.
        inner = [
            folder for folder in listing if folder.parent == root and folder.name.lower() in _INNER_FOLDERS
        ]
        folders = [folder for folder in (root, *inner) if folder in listing]
    hits = {folder: -len(_match(clip, listing[folder])) for folder in folders}
    best = _least({folder: count for folder, count in hits.items() if count})
    if len(best) == 1 and best[0] != root:
        _log.info("Taking %s as the predictions for %s.", best[0], clip.name)
    return best


def _least(ranks: Mapping[Path, int]) -> list[Path]:
    least = min(ranks.values(), default=0)
    return [folder for folder, rank in ranks.items() if rank == least]


def _only_one(folders: Sequence[Path], clip: Clip) -> Path | None:
    if len(folders) > 1:
        raise VcodError(
            f"both {folders[0]} and {folders[1]} hold predictions for {clip.name}:"
            " give each method or run as its own --pred"
        )
    return folders[0] if folders else None


def _match(clip: Clip, names: Mapping[str, str]) -> dict[str, str]:
    """File names by frame. Methods keep the image's stem or the mask's, or else only the frame's number."""
    matches = {frame.name: names[frame.name] for frame in clip.frames if frame.name in names}
    if matches:
        return matches
    mask_stems = {frame.name: composed(frame.labels.path.stem) for frame in clip.frames if frame.labels}
    matches = {frame: names[stem] for frame, stem in _unshared(mask_stems).items() if stem in names}
    if matches or clip.stills:
        return matches
    files = {number: name for name, number in _numbers(names).items()}
    numbers = _numbers(frame.name for frame in clip.frames)
    # Files numbered otherwise than the frames, say from 1 instead of 0, would pair with the wrong ones.
    is_same_series = files.keys() <= set(numbers.values())
    return {frame: names[files[n]] for frame, n in numbers.items() if n in files} if is_same_series else {}


def _numbers(stems: Iterable[str]) -> dict[str, str]:
    """The last number in each stem, without its leading zeros."""
    return _unshared({stem: digits[-1] for stem in stems if (digits := re.findall(r"0*(\d+)", stem))})


def _unshared(values: Mapping[str, str]) -> dict[str, str]:
    counts = Counter(values.values())
    return {key: value for key, value in values.items() if counts[value] == 1}


def _describe_missing(root: Path, missing: Sequence[tuple[Clip, Sample, Path]]) -> str:
    lines = [f"{root} has no prediction for {len(missing)} of the frames to score:"]
    lines += [
        f"  {clip.name}/{frame.name} (looked for {folder / frame.name}.png)"
        for clip, frame, folder in missing[:_NAMED_IN_ERROR]
    ]
    if len(missing) > _NAMED_IN_ERROR:
        lines.append(f"  and {len(missing) - _NAMED_IN_ERROR} more")
    if all(not clip.stills and frame is clip.frames[0] for clip, frame, _ in missing):
        lines.append("Only first frames are missing. If the method was prompted on them, add --skip-first.")
    return "\n".join(lines)
