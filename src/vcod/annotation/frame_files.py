"""Copying footage into a project, so that the project needs nothing outside its folder."""

import hashlib
import io
import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image

from vcod.files import replacing
from vcod.media.frame import Frame
from vcod.media.images import is_shown_as_stored, open_image
from vcod.project import Project
from vcod.project.additions import FRAMES, NewFrame

_SUFFIXES = {"JPEG": ".jpg", "PNG": ".png"}
_JPEG_QUALITY = 95


def source_key(files: Iterable[Path], *distinctions: object) -> str:
    """Names footage by its content, so that it is known again after it has been moved or renamed."""
    digest = hashlib.sha256(ascii(distinctions).encode())
    for path in filter(Path.is_file, files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:20]


class FrameFiles:
    """The frames of one source, on their way into the project."""

    def __init__(self, project: Project, key: str) -> None:
        self._project, self._key, self._count = project, key, 0

    def add(self, frame: Frame, original: Path | None) -> NewFrame:
        """An image is copied as it is if every reader shows it alike, and else is saved without loss."""
        suffix = original and _plain_suffix(original)
        if original and suffix:
            content = original.read_bytes()
        else:
            suffix, encoded = ".png" if original else ".jpg", io.BytesIO()
            options = {"compress_level": 3} if original else {"quality": _JPEG_QUALITY, "subsampling": 0}
            Image.fromarray(frame.pixels).save(encoded, "PNG" if original else "JPEG", **options)
            content = encoded.getvalue()
        file = f"{FRAMES}/{self._key}/{self._count:05d}{suffix}"
        with replacing(self._project.folder / file) as partial, partial.open("wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())  # The database is about to vouch for it.
        self._count += 1
        height, width = frame.pixels.shape[:2]
        return NewFrame(plain_name(frame.name), frame.number, frame.time_seconds, file, height, width)


@contextmanager
def copying(project: Project, key: str) -> Iterator[FrameFiles]:
    """An import that fails or is cancelled leaves nothing behind."""
    folder = project.folder / FRAMES / key
    is_new = not folder.exists()  # Otherwise an undo may need what is there.
    try:
        yield FrameFiles(project, key)
    except BaseException:
        if is_new and not project.has_source(key):
            shutil.rmtree(folder, ignore_errors=True)
        raise


def plain_name(name: str) -> str:
    """A backslash is a letter on one system and divides a path on another."""
    return name.replace("\\", "_")


def _plain_suffix(path: Path) -> str | None:
    with open_image(path) as image:
        return _SUFFIXES.get(image.format or "") if is_shown_as_stored(image) else None
