"""What comes into a project from an import or a model. None of it is anyone's edit to undo."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from vcod.masks import Rle
from vcod.project.changes import Change, is_protected
from vcod.project.clips import put_clip
from vcod.project.records import Direction, Origin, Trace

FRAMES = "frames"
"""The folder of the frames, which has a folder for each source."""


@dataclass(frozen=True, slots=True)
class Guess:
    """A model-labelled mask."""

    rle: Rle
    author: str
    doubt: float
    basis: str

    @classmethod
    def imported(cls, rle: Rle, confidence: float) -> "Guess":
        return cls(rle, "import", 1 - confidence, Direction.IMPORTED)


@dataclass(frozen=True, slots=True)
class NewLabel:
    rle: Rle
    confidence: float | None = None
    """None for a mask that people drew."""
    category: str | None = None


@dataclass(frozen=True, slots=True)
class NewFrame:
    name: str
    number: int
    time_seconds: float | None
    file: str
    height: int
    width: int


@dataclass
class NewClip:
    name: str
    frames: list[NewFrame]
    stills: bool = False
    attributes: Mapping[str, str] = field(default_factory=dict)
    objects: dict[int, str | None] = field(default_factory=dict)
    labels: dict[tuple[int, int], NewLabel] = field(default_factory=dict)
    """By position in `frames` and object id."""
    author: str = ""
    """Who is credited with the drawn masks."""


def add_clip(change: Change, clip: NewClip) -> int:
    clip_id = put_clip(change, clip.name, clip.stills, clip.attributes)
    frame_ids = [change.next("frames") for _ in clip.frames]
    for frame_id, frame in zip(frame_ids, clip.frames, strict=True):
        change.put("frames", {"id": frame_id, "clip_id": clip_id, "excluded": False, **asdict(frame)})
    for object_id, category in clip.objects.items():
        change.put("objects", {"clip_id": clip_id, "object_id": object_id, "category": category})
    for (position, object_id), new in clip.labels.items():
        key = (frame_ids[position], object_id)
        if new.confidence is None:
            change.put_label(
                *key, new.rle, Origin.DRAWN, clip.author, is_keyframe=True, category=new.category
            )
        else:
            change.put_trace(Trace(*key, Direction.IMPORTED, Direction.IMPORTED, new.rle, new.confidence))
            _put_guess(change, key, Guess.imported(new.rle, new.confidence), category=new.category)
    return clip_id


def land(change: Change, traces: Sequence[Trace], guesses: Mapping[tuple[int, int], Guess | None]) -> None:
    for trace in traces:
        change.put_trace(trace)
    for (frame_id, object_id), guess in guesses.items():
        key = {"frame_id": frame_id, "object_id": object_id}
        if is_protected(change.get("labels", key)):
            continue
        if guess:
            _put_guess(change, (frame_id, object_id), guess)
        else:
            change.delete("labels", key)


def _put_guess(change: Change, key: tuple[int, int], guess: Guess, **others: object) -> None:
    change.put_label(
        key[0], key[1], guess.rle, Origin.MODEL, guess.author, doubt=guess.doubt, basis=guess.basis, **others
    )
