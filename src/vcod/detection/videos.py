"""One clip, in any of the forms that `Detector` takes."""

import logging
import os
from collections.abc import Iterable, Iterator, Sized
from itertools import chain
from pathlib import Path
from typing import Any, Literal, TypeAlias

from vcod.datasets import is_dataset, open_dataset
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.frame import Frame, numbered_name
from vcod.media.in_memory import as_pixels, is_one_picture
from vcod.media.listing import IMAGE_SUFFIXES, list_images
from vcod.media.sampling import rate_of
from vcod.media.sequence import ImageSource
from vcod.media.source import Source
from vcod.media.video import VideoSource

logger = logging.getLogger(__name__)

Video: TypeAlias = PathLike | Source | Iterable[Any] | Any


def frames_of(video: Video, fps: float | Literal["all"], stills: bool) -> tuple[Iterator[Frame], bool]:
    """The frames, read as they are asked for, and whether they are stills."""
    rate = rate_of(fps)
    if isinstance(video, str | os.PathLike | Source):
        source = video if isinstance(video, Source) else _open(Path(video))
        return _read(source, rate), stills or source.stills
    if is_one_picture(video) or not isinstance(video, Iterable):
        return iter([_frame(0, video)]), True
    frames = (_frame(number, picture) for number, picture in enumerate(video))
    if (first := next(frames, None)) is None:
        raise VcodError("there are no frames")
    return chain([first], frames), stills or (isinstance(video, Sized) and len(video) == 1)


def _frame(number: int, picture: Any) -> Frame:
    return picture if isinstance(picture, Frame) else Frame(as_pixels(picture), numbered_name(number), number)


def _open(path: Path) -> Source:
    if not path.is_dir():
        return (
            ImageSource(path.stem, path, [path])
            if path.suffix.lower() in IMAGE_SUFFIXES
            else VideoSource(path)
        )
    if images := list_images(path):
        return ImageSource(path.name, path, images)
    clips = open_dataset(path).clips if is_dataset(path) else ()
    if len(clips) != 1:
        raise VcodError(f"{path} is not the folder of one clip's frames: for many clips, use vcod.detect")
    images = [frame.image for frame in clips[0].frames if frame.image]
    return ImageSource(clips[0].name, path, images, stills=clips[0].stills)


def _read(source: Source, fps: float | None) -> Iterator[Frame]:
    yield from source.frames(fps)
    for loss in source.losses:
        logger.warning("%s", loss)
