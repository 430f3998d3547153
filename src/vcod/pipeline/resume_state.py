"""Saves the state of a clip's run now and then, so that a killed run goes on exactly as it would have.

The state is pickled, and unpickling runs code. Results folders get shared, so it is read only if it
is signed with the job's key. Any other is ignored, and its clip starts again.
"""

import hmac
import io
import pickle
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vcod.files import replacing

# Saving takes no more than one part in this many of the run's time, however large the frames are.
_WORK_PER_SAVE = 40
_SIGNATURE_BYTES = 32


class ResumeState:
    """Holds a few objects, which may each be frozen on the thread that owns them.

    Args:
        live: The objects that are not saved, such as models. Those of the run that loads take their places.
    """

    def __init__(self, path: Path, key: bytes, live: Sequence[object]) -> None:
        self._path, self._key, self._live = path, key, live
        self._due = 0.0

    @property
    def is_due(self) -> bool:
        return time.monotonic() >= self._due

    def freeze(self, state: object) -> bytes:
        live = self._live

        class Pickler(pickle.Pickler):
            def persistent_id(self, value: object) -> int | None:
                return next((index for index, one in enumerate(live) if one is value), None)

        start, stream = time.monotonic(), io.BytesIO()
        Pickler(stream, pickle.HIGHEST_PROTOCOL).dump(state)
        self._spent(start)
        return stream.getvalue()

    def save(self, *frozen: bytes) -> None:
        start, content = time.monotonic(), b"".join(frozen)
        with replacing(self._path) as partial, partial.open("wb") as file:
            file.writelines([self._signature(content), content])
        self._spent(start)

    def load(self) -> list[Any]:
        """The objects last saved, or none."""
        if not self._path.exists():
            return []
        with self._path.open("rb") as file:
            signature, content = file.read(_SIGNATURE_BYTES), file.read()
        if not hmac.compare_digest(signature, self._signature(content)):
            return []
        live = self._live

        class Unpickler(pickle.Unpickler):
            def persistent_load(self, index: int) -> object:
                return live[index]

        stream, objects = io.BytesIO(content), []
        try:
            while stream.tell() < len(content):
                objects.append(Unpickler(stream).load())
        except (AttributeError, ImportError):  # Saved by a checkout whose classes have since moved.
            return []
        return objects

    def _signature(self, content: bytes) -> bytes:
        return hmac.digest(self._key, content, "sha256")

    def _spent(self, start: float) -> None:
        self._due = max(self._due, start) + _WORK_PER_SAVE * (time.monotonic() - start)
