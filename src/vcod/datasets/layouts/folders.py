"""A folder of images beside a folder of masks: plain clips, stills, MoCA-Mask, CAD, COD10K and SUN-SEG."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vcod.datasets.conventions import are_stills, holds_clips, sizes_differ, split_of
from vcod.datasets.exporting import Export, per_sq_folder
from vcod.datasets.labels import MaskAndInstances, MaskFile
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import by_stem, frame_number, pair, pair_folders, subfolders
from vcod.masks import Encoding, write_mask

logger = logging.getLogger(__name__)

_CLIP_IMAGES = ("imgs", "frame", "frames")
_STILL_IMAGES = ("image", "images", "original", "img")
MASK_FOLDERS = ("gt", "gt_object", "groundtruth", "ground truth", "ground_truth", "mask", "masks")
LAYOUT_FOLDERS = (*MASK_FOLDERS, *_CLIP_IMAGES, "annotations", "instances_txt")
"""A clip's folder with such a name would be taken for part of a layout."""


def _first(folders: dict[str, Path], names: tuple[str, ...]) -> Path | None:
    return next((folders[name] for name in names if name in folders), None)


def mask_folder(folder: Path) -> Path | None:
    return _first(subfolders(folder), MASK_FOLDERS)


def matches(folder: Path) -> bool:
    """A clip that has lost its masks is still listed, so that a check can say so."""
    inside = subfolders(folder)
    images = _first(inside, _CLIP_IMAGES)
    is_clip = images is not None and (images.name == "Imgs" or holds_clips(folder.parent.name))
    return is_clip or _first(inside, MASK_FOLDERS) is not None


def read(folder: Path) -> Iterator[Clip]:
    inside = subfolders(folder)
    images, masks = _first(inside, _CLIP_IMAGES + _STILL_IMAGES), _first(inside, MASK_FOLDERS)
    masks = masks or folder / "GT"
    if masks.name.lower() == "groundtruth" and any(stem.endswith("_gt") for stem in by_stem(masks)):
        yield _cad_clip(folder, images, masks)
    elif frames := pair(images, masks):
        if instances := inside.get("gt_instance"):
            frames = _with_instances(frames, by_stem(instances))
        frames = _camouflaged_only(frames, folder)
        yield Clip(folder.name, frames, _are_stills(folder, images or masks, frames), folder=folder)
    else:
        yield from _clips_below_kinds(folder, images, masks)


def _are_stills(folder: Path, images: Path, frames: tuple[Sample, ...]) -> bool:
    if holds_clips(folder.parent.name):
        return sizes_differ(frames)
    # Sets such as CVC-ClinicDB number their stills 1, 2, 3, where frames from a video are padded.
    is_padded = len({len(frame.name) for frame in frames}) == 1 and "00" in frames[0].name
    named_for_stills = images.name.lower() in (*_STILL_IMAGES, "gt_object", "ground truth", "mask", "masks")
    return (named_for_stills and not is_padded) or are_stills(folder.name, split_of(folder), frames)


def _cad_clip(folder: Path, images: Path | None, masks: Path) -> Clip:
    frames = pair(images, masks, Encoding.NON_ZERO, key=frame_number)
    # A mask without its image is still named as the image is, since predictions are.
    named = (
        replace(f, name=f"{folder.name}_{f.name}") if not f.image and f.name.isdigit() else f for f in frames
    )
    return Clip(folder.name, tuple(named), folder=folder)


def _with_instances(frames: tuple[Sample, ...], files: dict[str, Path]) -> tuple[Sample, ...]:
    return tuple(
        replace(frame, labels=MaskAndInstances(frame.labels, MaskFile(files[frame.name], Encoding.COLOURS)))
        if isinstance(frame.labels, MaskFile) and frame.name in files
        else frame
        for frame in frames
    )


def _camouflaged_only(frames: tuple[Sample, ...], folder: Path) -> tuple[Sample, ...]:
    kept = tuple(frame for frame in frames if not frame.name.startswith("COD10K-NonCAM-"))
    if 0 < len(kept) < len(frames):
        logger.warning(
            "%s: left out %d NonCAM images, as published results do", folder, len(frames) - len(kept)
        )
    return kept or frames


def _clips_below_kinds(folder: Path, images: Path | None, masks: Path) -> Iterator[Clip]:
    """SUN-SEG's order, `Frame/<case>/` and `GT/<case>/`."""
    is_subset = folder.name.lower() in ("seen", "unseen")
    attributes = {"subset": f"{folder.parent.name}/{folder.name}"} if is_subset else {}
    for case, frames in pair_folders(images, masks):
        yield Clip(case, frames, attributes=attributes, folder=folder / case)


def write(export: Export) -> None:
    """As MoCA-Mask."""
    for clip in export.clips:
        (export.folder / per_sq_folder(clip) / "GT").mkdir(parents=True)
        export.map(_write_frame, clip, clip.frames)


def _write_frame(export: Export, clip: Clip, frame: Sample) -> None:
    home = per_sq_folder(clip)
    export.copy_image(frame, f"{home}/Imgs")
    if frame.labelled:
        write_mask(export.folder / home / "GT" / f"{frame.name}.png", frame.read_mask())
