"""Names clips so that no output lands on an input, on another clip's output or on the report."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from pathlib import Path

from vcod.media.names import disk_key, distinct_names, usable_name
from vcod.pipeline.inputs.found import Footage
from vcod.reports.detect import EVENTS, PAGE
from vcod.reports.detect_files import ClipFiles


def name_clips(clips: Sequence[Footage], out: Path | None = None, taken: Iterable[str] = ()) -> list[str]:
    """Each clip's stem, with parent folders in front where that is taken, and as a last resort a counter.

    Args:
        out: The results folder. No name's outputs will be an input there, a file or a link.
        taken: The names of other clips in it.
    """
    reserved = {PAGE, EVENTS, *chain.from_iterable(map(_outputs, taken))}
    reserved |= _entries_with_inputs(clips, out) if out else set()

    def is_free(name: str) -> bool:
        is_blocked = out and ((out / name).is_file() or (out / name).is_symlink())
        return reserved.isdisjoint(_outputs(name)) and not is_blocked

    def free_names(stem: str, clip: Footage) -> Iterator[str]:
        return filter(is_free, _with_parents(stem, clip.parent))

    stems = _stems(clips)
    options = list(map(free_names, stems, clips))
    names = [next(remaining, None) for remaining in options]
    while colliding := _colliding(names):
        for row in colliding:
            names[row] = next(options[row], None)

    reserved.update(chain.from_iterable(_outputs(name) for name in names if name))
    settled = []
    for name, stem in zip(names, stems, strict=True):
        numbered = chain([stem], (f"{stem}_{number}" for number in count(2)))
        settled.append(name or next(filter(is_free, numbered)))
        reserved.update(_outputs(settled[-1]))
    return settled


def _stems(clips: Sequence[Footage]) -> list[str]:
    """Distinct among the clips of one folder, which parents could not tell apart."""
    neighbours = defaultdict(list)
    for row, clip in enumerate(clips):
        neighbours[clip.parent].append(row)
    stems: dict[int, str] = {}
    for rows in neighbours.values():
        names = distinct_names([clips[row].stem for row in rows], [clips[row].suffix for row in rows])
        stems.update(zip(rows, names, strict=True))
    return [stems[row] for row in range(len(clips))]


def _with_parents(name: str, parent: Path | None) -> Iterator[str]:
    yield name
    for part in reversed(parent.parts[1:] if parent else ()):
        name = usable_name(f"{part}_{name}")
        yield name


def _outputs(name: str) -> list[str]:
    files = ClipFiles(Path(), name)
    return [disk_key(path.name) for path in (files.masks, files.records, files.overlay)]


def _colliding(names: list[str | None]) -> list[int]:
    outputs = [_outputs(name) if name else [] for name in names]
    uses = Counter(chain.from_iterable(outputs))
    return [row for row, keys in enumerate(outputs) if any(uses[key] > 1 for key in keys)]


def _entries_with_inputs(clips: Sequence[Footage], out: Path) -> set[str]:
    """The entries of `out` that are, or hold, an input, whichever links lead there."""
    files = [file for clip in clips for file in clip.files]
    folders = {folder: folder.resolve() for folder in {file.parent for file in files}}
    places = [folders[file.parent] / file.name for file in files]
    places += [file.resolve() for file in files if file.is_symlink()]
    home = [disk_key(part) for part in out.resolve().parts]
    heads = {place.parts[: len(home) + 1] for place in places}
    return {disk_key(head[-1]) for head in heads if [disk_key(part) for part in head[:-1]] == home}
