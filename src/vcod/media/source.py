"""What videos, folders of images and arrays have in common."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

from vcod.media.frame import Frame

DEFAULT_FPS = 6.0


class Source(ABC):
    """One clip's frames. Nothing is held open between readings, and a source can be read many times."""

    def __init__(self, name: str, path: Path | None, *, stills: bool = False) -> None:
        self.name = name
        """The clip's name: one path component, which its outputs are named after."""
        self.path = path
        """The video, image or folder. Arrays have none."""
        self.stills = stills
        """The frames are unrelated pictures, perhaps of differing sizes."""
        self.losses: list[str] = []
        """A line for each thing that `frames` could not read so far, naming its file."""

    @property
    @abstractmethod
    def files(self) -> tuple[Path, ...]:
        """Every file that the frames come from."""

    @property
    def frame_index(self) -> object:
        """Whatever decides the frames' names, numbers and times, apart from the files' content."""
        return None

    @abstractmethod
    def estimate_count(self, fps: float | None = DEFAULT_FPS) -> int | None:
        """About how many frames `frames(fps)` yields, for progress bars."""

    @abstractmethod
    def frames(
        self, fps: float | None = DEFAULT_FPS, *, start: int = 0, include: Collection[int] = ()
    ) -> Iterator[Frame]:
        """Stream the frames in order. Raises `VcodError` if none can be read.

        Args:
            fps: The rate at which a video is sampled, or None for every frame. Images are never sampled.
            start: Leave out frames numbered below this, to resume. The rest are the same as without it.
            include: Source frame numbers to yield even if sampling would pass them over.
        """

    @abstractmethod
    def fetch(self, numbers: Collection[int]) -> Iterator[Frame]:
        """The frames with these source numbers, in rising order, exactly as `frames` gives them.

        Raises `VcodError` for a number that the source lacks or cannot decode.
        """

    def file_of(self, number: int) -> Path | None:
        """The file that holds this source frame."""
        return self.path

    def capture_time(self, number: int = 0, time_seconds: float | None = None) -> datetime | None:
        """When the frame with this number and time was recorded, if its file says."""
        return None

    def __repr__(self) -> str:
        return f"{type(self).__name__}(name={self.name!r}, path={self.path!r}, stills={self.stills})"
