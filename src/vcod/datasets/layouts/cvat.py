"""CVAT for video 1.1: a folder per clip, with `annotations.xml` and `images/`."""

import logging
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, indent, parse

from vcod.datasets.conventions import split_named
from vcod.datasets.exporting import Annotation, Export, named_split_folder, read_contents
from vcod.datasets.fields import COORDINATES, checked_box
from vcod.datasets.importing import Entry, ListedFrame, assemble_clip, assign_ids
from vcod.datasets.labels import Shape
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import by_stem
from vcod.datasets.shapes import BoxedRuns, Polygon
from vcod.datasets.text import parsing
from vcod.masks import MAX_ID, Box
from vcod.masks.rle import to_runs
from vcod.media.images import image_size
from vcod.media.names import composed

logger = logging.getLogger(__name__)

_FILE = "annotations.xml"
_IDENTITY = "instance_id"
_CORNERS = ("xtl", "ytl", "xbr", "ybr")
_EXTENT = ("left", "top", "width", "height")
_SHAPES = ("mask", "polygon", "box")
_MAX_UNLISTED_FRAMES = 200_000  # A bare count asks for this many frames with one number.


def matches(folder: Path) -> bool:
    return (folder / _FILE).is_file()


def read(folder: Path) -> Iterator[Clip]:
    path = folder / _FILE
    with parsing(path, ParseError, LookupError, OSError):
        root = parse(path).getroot()
        if root.find("image") is not None:
            raise ValueError("this is CVAT for images; export the task as CVAT for video 1.1")
        frames = _blank_frames(root, folder)
        drawn = [
            (track, shape, shape.findtext(f"attribute[@name='{_IDENTITY}']") or f"track {track.get('id')}")
            for track in root.iter("track")
            for shape in track
            if shape.tag in _SHAPES and shape.get("outside") != "1"
        ]
        ids = assign_ids({key: int(key) if key.isdecimal() else None for _, _, key in drawn}, path)
        for track, shape, key in sorted(drawn, key=lambda item: int(item[1].get("z_order", 0))):
            index = int(shape.attrib["frame"])
            if not 0 <= index < len(frames):
                raise ValueError(f"a shape is on frame {index}, but there are {len(frames)} frames")
            frames[index].entries.append(Entry(ids[key], track.get("label"), _geometry(shape)))
        split = split_named(folder.parent.name)
        samples = (frame.to_sample(path) for frame in frames)
        clip = assemble_clip(folder.name, samples, folder, {"split": split} if split else {})
    if others := {shape.tag for track in root.iter("track") for shape in track}.difference(_SHAPES):
        logger.warning(
            "%s: left out shapes that are not %s: %s",
            path,
            "masks, polygons or boxes",
            ", ".join(sorted(others)),
        )
    yield clip


def _blank_frames(root: Element, folder: Path) -> list[ListedFrame]:
    """CVAT knows frames by position alone. Names come from our own list, or else from the images."""
    images = by_stem(folder / "images")
    if listed := [item.attrib for item in root.findall("meta/vcod/frame")]:
        sizes = {composed(item["name"]): (int(item["height"]), int(item["width"])) for item in listed}
        if len(sizes) < len(listed):  # Later shapes would land on the wrong frames.
            raise ValueError("a frame's name is listed twice")
    elif images:
        sizes = {name: image_size(image) for name, image in images.items()}
    else:
        height, width, count = (
            int(root.findtext(f"meta//{tag}") or 0)
            for tag in ("original_size/height", "original_size/width", "size")
        )
        if not (height and width and 0 < count <= _MAX_UNLISTED_FRAMES):
            raise ValueError(
                f"it needs images, or the size and number of frames (1 to {_MAX_UNLISTED_FRAMES:,})"
            )
        sizes = {f"{index:05d}": (height, width) for index in range(count)}
    return [ListedFrame(name, images.get(name), size, []) for name, size in sizes.items()]


def _geometry(shape: Element) -> Shape | Box:
    if shape.tag == "mask":
        box = checked_box(Box(*(int(shape.attrib[key]) for key in _EXTENT)))
        return BoxedRuns(box, tuple(map(int, shape.attrib["rle"].split(","))))
    if shape.tag == "polygon":
        points = (point.split(",") for point in shape.attrib["points"].split(";"))
        return Polygon(COORDINATES.validate_python([value for x, y in points for value in (x, y)]))
    left, top, right, bottom = COORDINATES.validate_python([shape.attrib[key] for key in _CORNERS])
    return checked_box(Box(left, top, right - left, bottom - top))


def write(export: Export) -> None:
    for clip in export.clips:
        if clip.annotated_frames:
            _write_clip(export, clip)


def _home(clip: Clip) -> str:
    return f"{named_split_folder(clip)}/{clip.name}"


def _write_clip(export: Export, clip: Clip) -> None:
    frames, home = clip.annotated_frames, export.folder / _home(clip)
    root = _element("annotations", version="1.1")
    meta = SubElement(root, "meta")
    task = _element(
        "task", name=clip.name, size=len(frames), mode="interpolation", stop_frame=len(frames) - 1
    )
    meta.append(task)
    names = SubElement(meta, "vcod")
    tracks: list[Element] = []
    for index, (height, width, shapes) in enumerate(export.map(_write_frame, clip, frames)):
        SubElement(names, "frame", name=frames[index].name, height=str(height), width=str(width))
        if index == 0:
            task.append(_element("original_size", width=width, height=height))
        for shape in shapes:
            tracks.append(_track(len(tracks), shape, index, is_last=index == len(frames) - 1))
    SubElement(task, "labels").extend(map(_label, sorted({track.attrib["label"] for track in tracks})))
    root.extend(tracks)
    indent(root)
    home.mkdir(parents=True, exist_ok=True)
    ElementTree(root).write(home / _FILE, encoding="utf-8", xml_declaration=True)


class _Drawn(NamedTuple):
    object_id: int
    category: str
    tag: str
    fields: dict[str, str]


def _write_frame(export: Export, clip: Clip, frame: Sample) -> tuple[int, int, list[_Drawn]]:
    export.copy_image(frame, f"{_home(clip)}/images")
    height, width, found = read_contents(clip, frame)
    return height, width, list(map(_drawn, found))


def _drawn(annotation: Annotation) -> _Drawn:
    box, mask = annotation.box, annotation.mask
    if mask is None:
        corners = (box.x, box.y, box.x + box.width, box.y + box.height)
        tag, fields = "box", dict(zip(_CORNERS, map(str, corners), strict=True))
    else:
        tag, fields = "mask", dict(zip(_EXTENT, map(str, box), strict=True))
        fields["rle"] = ", ".join(map(str, to_runs(mask[box.window])))
    return _Drawn(annotation.object_id, annotation.category, tag, fields)


def _track(track_id: int, drawn: _Drawn, index: int, *, is_last: bool) -> Element:
    """A track for one frame only, since CVAT's importer keeps just the first mask of a track."""
    track = Element("track", id=str(track_id), label=drawn.category, source="manual")
    for outside in range(1 if is_last else 2):
        state = {"frame": str(index + outside), "outside": str(outside), "keyframe": "1", "occluded": "0"}
        shape = SubElement(track, drawn.tag, state | drawn.fields, z_order="0")
        SubElement(shape, "attribute", name=_IDENTITY).text = str(drawn.object_id)
    return track


def _label(category: str) -> Element:
    label = _element("label", name=category, type="any")
    limits = f"1\n{MAX_ID}\n1"
    identity = _element(
        "attribute", name=_IDENTITY, mutable=False, input_type="number", default_value=1, values=limits
    )
    SubElement(label, "attributes").append(identity)
    return label


def _element(tag: str, /, **children: object) -> Element:
    element = Element(tag)
    for name, text in children.items():
        SubElement(element, name).text = str(text)
    return element
