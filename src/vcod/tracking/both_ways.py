"""A backward and a forward pass over a clip of any length, joined into one answer for each frame."""

import pickle
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile
from tempfile import TemporaryFile

from vcod.media.frame import Frame
from vcod.media.source import DEFAULT_FPS, Source
from vcod.progress import Progress, silent
from vcod.tracking.propagation import Prompts, propagate
from vcod.tracking.protocol import ObjectTracker
from vcod.tracking.segments import Segment

# Video decodes only forwards, so it is reversed a piece at a time.
_PIECE_BYTES = 100_000_000
_PIECE_FRAMES = 24


@dataclass(frozen=True)
class _Claim:
    """What one pass says of one object on one frame."""

    segment: Segment
    steps: int
    """Since its prompt."""
    was_lost: bool
    """On any frame since its prompt, this one included."""

    @property
    def uncertainty(self) -> tuple[bool, bool, int]:
        return self.steps > 0, self.was_lost, self.steps


def follow_both_ways(
    tracker: ObjectTracker,
    source: Source,
    prompts: Prompts,
    fps: float | None = DEFAULT_FPS,
    progress: Progress = silent,
) -> Iterator[tuple[Frame, dict[int, Segment]]]:
    """Yield the sampled and the prompted frames in order, each with every object's segment by id.

    Between two prompts of an object, a pass that has never lost it wins, and otherwise the nearer prompt's.
    `progress` hears of the backward pass, which ends before the first frame is yielded.
    """
    prompted = {number for by_frame in prompts.values() for number in by_frame}
    last = max(prompted)
    numbers, frame_bytes = [], 1
    for frame in takewhile(lambda frame: frame.number <= last, source.frames(fps, include=prompted)):
        numbers.append(frame.number)
        frame_bytes = frame.pixels.nbytes
    latest_first = _reversed(source, numbers, max(2, min(_PIECE_FRAMES, _PIECE_BYTES // frame_bytes)))

    with TemporaryFile() as spool:  # On disk, so that memory does not grow with the clip.
        offsets: dict[int, int] = {}
        for frame, claims in _claims(tracker, latest_first, prompts):
            offsets[frame.number] = spool.tell()
            pickle.dump(claims, spool)
            progress(f"{source.name}, backwards", len(offsets), len(numbers))
        for frame, claims in _claims(tracker, source.frames(fps, include=prompted), prompts):
            if frame.number in offsets:
                spool.seek(offsets[frame.number])
                for object_id, backward in pickle.load(spool).items():
                    claims[object_id] = min(
                        claims.get(object_id, backward), backward, key=lambda claim: claim.uncertainty
                    )
            yield frame, {object_id: claims[object_id].segment for object_id in sorted(claims)}


def _reversed(source: Source, numbers: Sequence[int], piece_frames: int) -> Iterator[Frame]:
    for end in range(len(numbers), 0, -piece_frames):
        piece = list(source.fetch(numbers[max(0, end - piece_frames) : end]))
        while piece:
            yield piece.pop()


def _claims(
    tracker: ObjectTracker, frames: Iterator[Frame], prompts: Prompts
) -> Iterator[tuple[Frame, dict[int, _Claim]]]:
    claims: dict[int, _Claim] = {}
    for frame, segments in propagate(tracker, frames, prompts):
        earlier, claims = claims, {}
        for object_id, segment in segments.items():
            steps, was_lost = 0, not segment.is_present
            if frame.number not in prompts[object_id]:
                steps, was_lost = earlier[object_id].steps + 1, was_lost or earlier[object_id].was_lost
            claims[object_id] = _Claim(segment, steps, was_lost)
        yield frame, dict(claims)
