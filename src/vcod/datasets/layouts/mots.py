"""MOTS text: `instances_txt/<clip>.txt`, with a line `frame id class height width rle` per object."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from vcod import masks
from vcod.datasets.conventions import split_named
from vcod.datasets.exporting import UNNAMED_CLASS, Export, named_split_folder
from vcod.datasets.importing import Entry, ListedFrame, assemble_clip, assign_ids
from vcod.datasets.model import Clip, Sample
from vcod.datasets.pairing import by_stem, frame_number
from vcod.datasets.shapes import CocoRle
from vcod.datasets.text import parsing, read_text, write_lines
from vcod.media.images import image_size
from vcod.media.limits import MAX_FRAME_NUMBER
from vcod.media.listing import list_entries, natural_key
from vcod.media.names import as_on_disk

_IDS_PER_CLASS = 1000
_IGNORE_ID = 10_000
_STANDARD_CLASSES = ["car", "pedestrian"]


class _Line(NamedTuple):
    frame: int
    id: int
    class_number: int
    height: int
    width: int
    rle: str


def matches(folder: Path) -> bool:
    return (folder / "instances_txt").is_dir()


def _frame_ids(names: Iterable[str]) -> dict[str, int]:
    """The numbers in the images' names or, where those do not tell them apart, their places in order."""
    ordered = sorted(names, key=natural_key)
    numbers = {name: number for name in ordered if (number := frame_number(name)) is not None}
    if len(set(numbers.values())) == len(ordered):
        return numbers
    return {name: index for index, name in enumerate(ordered)}


def read(folder: Path) -> Iterator[Clip]:
    names = folder / "labels.txt"
    listed = read_text(names).splitlines() if names.is_file() else _STANDARD_CLASSES
    classes = dict(enumerate(map(str.strip, listed), start=1))
    split = split_named(folder.name)
    for path in list_entries(folder / "instances_txt"):
        if path.suffix == ".txt" and (frames := list(_samples(path, classes))):
            yield assemble_clip(path.stem, frames, folder / path.stem, {"split": split} if split else {})


def _samples(path: Path, classes: dict[int, str]) -> Iterator[Sample]:
    lines: dict[int, list[_Line]] = defaultdict(list)
    for number, text in enumerate(read_text(path).splitlines(), start=1):
        if fields := text.split():
            with parsing(f"{path}, line {number}"):
                if len(fields) != len(_Line._fields):
                    raise ValueError(f"expected `frame id class height width rle`, not {text[:40]!r}")
                line = _Line._make([*map(int, fields[:-1]), fields[-1]])
                if not 0 <= line.frame <= MAX_FRAME_NUMBER:
                    raise ValueError(f"frame numbers run from 0 to {MAX_FRAME_NUMBER:,}, not {line.frame}")
                if any((one.height, one.width) != (line.height, line.width) for one in lines[line.frame][:1]):
                    raise ValueError(f"frame {line.frame} has another size on an earlier line")
            lines[line.frame].append(line)
    used = sorted({line.id for group in lines.values() for line in group} - {_IGNORE_ID})
    ids = assign_ids({key: key % _IDS_PER_CLASS for key in used}, path) | {_IGNORE_ID: masks.VOID}
    files = by_stem(as_on_disk(path.parent.with_name("images"), path.stem))
    images = {number: files[name] for name, number in _frame_ids(files).items()}
    for number in sorted(images.keys() | lines.keys()):
        image, found = images.get(number), lines[number]
        size = (found[0].height, found[0].width) if found else image_size(images[number])
        entries = [
            Entry(
                ids[line.id],
                None if line.id == _IGNORE_ID else classes.get(line.class_number),
                CocoRle(line.rle),
            )
            for line in found
        ]
        listed = ListedFrame(image.stem if image else f"{number:05d}", image, size, entries)
        yield listed.to_sample(path)


def write(export: Export) -> None:
    homes = set()
    for clip in export.clips:
        home = named_split_folder(clip)
        homes.add(home)
        frames = {frame.name: frame for frame in clip.labelled_frames}
        numbers = _frame_ids(frames)
        pictured = _frame_ids(name for name, frame in frames.items() if frame.image)
        if not pictured.items() <= numbers.items():  # A reader has only the images to number frames by.
            numbers = pictured
        kept = [frames[name] for name in sorted(numbers, key=numbers.__getitem__)]
        lines = [
            " ".join(map(str, _line(export, clip, frame, numbers[frame.name], object_id, rle)))
            for frame, rles in zip(kept, export.map(_write_frame, clip, kept), strict=True)
            for object_id, rle in rles.items()
        ]
        write_lines(export.folder / home / "instances_txt" / f"{clip.name}.txt", lines)
    for home in homes:
        write_lines(export.folder / home / "labels.txt", export.classes)


def _write_frame(export: Export, clip: Clip, frame: Sample) -> dict[int, masks.Rle]:
    """Returns the mask of each object, and of any void."""
    export.copy_image(frame, f"{named_split_folder(clip)}/images/{clip.name}")
    instances = frame.read_instances()
    ids = masks.object_ids(instances) + [masks.VOID] * bool(instances.max() == masks.VOID)
    return {object_id: masks.encode_rle(instances == object_id) for object_id in ids}


def _line(export: Export, clip: Clip, frame: Sample, number: int, object_id: int, rle: masks.Rle) -> _Line:
    key = _IGNORE_ID
    if object_id != masks.VOID:
        class_number = export.class_index(clip.category_of(object_id, frame) or UNNAMED_CLASS) + 1
        key = class_number * _IDS_PER_CLASS + object_id
    height, width = rle["size"]
    return _Line(number, key, key // _IDS_PER_CLASS, height, width, rle["counts"])
