"""Image files and arrays as sources of frames."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vcod.arrays import Pixels
from vcod.errors import VcodError
from vcod.media.depth import Levels, levels_of
from vcod.media.frame import Frame, numbered_name
from vcod.media.images import image_capture_time, image_size, page_count, read_deep_values, read_image
from vcod.media.limits import check_size
from vcod.media.names import distinct_names, frame_numbers
from vcod.media.source import DEFAULT_FPS, Source


class ImageSource(Source):
    """Images in the order given. They are stills if told so, if there is only one, or if their sizes differ.

    Raises `VcodError` at once if none of them can be opened. Otherwise a bad image is one of the `losses`.

    Args:
        names, numbers, times_seconds: One per file, where a data set knows better than the files' names.
    """

    def __init__(
        self,
        name: str,
        path: Path,
        files: Sequence[Path],
        *,
        stills: bool = False,
        names: Sequence[str] | None = None,
        numbers: Sequence[int] | None = None,
        times_seconds: Sequence[float | None] | None = None,
    ) -> None:
        sizes = _sizes(path, files, enough=1 if stills else 2)
        super().__init__(name, path, stills=stills or len(files) == 1 or len(sizes) > 1)
        self._files = tuple(files)
        self._names = distinct_names(names or [file.stem for file in files], [file.suffix for file in files])
        self._rows = {number: row for row, number in enumerate(numbers or frame_numbers(files))}
        self._times_seconds = times_seconds or [None] * len(files)

    @property
    def files(self) -> tuple[Path, ...]:
        return self._files

    @property
    def frame_index(self) -> object:
        return self._names, list(self._rows), list(self._times_seconds)

    def estimate_count(self, fps: float | None = DEFAULT_FPS) -> int:
        return len(self._files)

    def frames(
        self, fps: float | None = DEFAULT_FPS, *, start: int = 0, include: Collection[int] = ()
    ) -> Iterator[Frame]:
        self.losses, unread = [], 0
        for number in (number for number in self._rows if number >= start):
            try:
                frame, pages = self._read(number), page_count(self.file_of(number))
            except VcodError as error:
                self.losses.append(str(error))
                unread += 1
                continue
            if pages > 1:
                self.losses.append(f"{self.file_of(number)}: only the first of its {pages} pictures was read")
            yield frame
        if unread == len(self._files):
            raise VcodError(self.losses[0])

    def fetch(self, numbers: Collection[int]) -> Iterator[Frame]:
        return map(self._read, sorted(set(numbers)))

    def file_of(self, number: int) -> Path:
        if number not in self._rows:
            first, last = min(self._rows), max(self._rows)
            raise VcodError(
                f"{self.path}: there is no frame {number}; the numbers run from {first} to {last}"
            )
        return self._files[self._rows[number]]

    def capture_time(self, number: int = 0, time_seconds: float | None = None) -> datetime | None:
        with suppress(VcodError):
            return image_capture_time(self.file_of(number))
        return None

    def _read(self, number: int) -> Frame:
        pixels, row = read_image(self.file_of(number), self._levels), self._rows[number]
        return Frame(pixels, self._names[row], number, self._times_seconds[row])

    @cached_property
    def _levels(self) -> Levels | None:
        """Shared by a clip's deep pictures, or a warm animal's arrival would darken all the ground."""
        return None if self.stills else levels_of(_deep_pictures(self._files))


class ArraySource(Source):
    """RGB pictures already in memory, numbered from 0."""

    def __init__(self, name: str, pictures: Pixels | Sequence[Pixels], *, stills: bool = False) -> None:
        if len(pictures) == 0:
            raise VcodError(f"{name}: there are no frames")
        for picture in pictures:
            if picture.dtype != np.uint8 or picture.shape[2:] != (3,) or not picture.size:
                found = f"{picture.dtype} shaped {picture.shape}"
                raise VcodError(f"{name}: a frame must be uint8 RGB shaped (height, width, 3), not {found}")
            check_size(picture.shape[0], picture.shape[1], name)
        sizes = {picture.shape for picture in pictures}
        super().__init__(name, None, stills=stills or len(pictures) == 1 or len(sizes) > 1)
        self._pictures = pictures

    @property
    def files(self) -> tuple[Path, ...]:
        return ()

    def estimate_count(self, fps: float | None = DEFAULT_FPS) -> int:
        return len(self._pictures)

    def frames(
        self, fps: float | None = DEFAULT_FPS, *, start: int = 0, include: Collection[int] = ()
    ) -> Iterator[Frame]:
        return self.fetch(range(max(0, start), len(self._pictures)))

    def fetch(self, numbers: Collection[int]) -> Iterator[Frame]:
        for number in sorted(set(numbers)):
            if not 0 <= number < len(self._pictures):
                raise VcodError(f"{self.name}: there is no frame {number} among {len(self._pictures)}")
            # A copy, so that nothing drawn on a frame reaches the caller's array.
            yield Frame(np.array(self._pictures[number], order="C"), numbered_name(number), number)


def _deep_pictures(files: Sequence[Path]) -> Iterator[NDArray[Any]]:
    """Up to the first of 8 bits, so that an ordinary clip costs one header."""
    for file in files:
        with suppress(VcodError):  # Reported when its frame is read.
            if (values := read_deep_values(file)) is None:
                return
            yield values


def _sizes(path: Path, files: Sequence[Path], enough: int) -> set[tuple[int, int]]:
    sizes, first_error = set(), None
    for file in files:
        try:
            sizes.add(image_size(file))
        except VcodError as error:
            first_error = first_error or error
        if len(sizes) == enough:
            break
    if not sizes:
        raise first_error or VcodError(f"{path}: there are no images")
    return sizes
