"""One clip's share of a batch, with a name that tells whether an earlier run did the very same work."""

import hashlib
import hmac
import secrets
import uuid
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from vcod.errors import VcodError
from vcod.files import cache_folder, replacing, stamps_of
from vcod.media.source import Source


class ClipError(VcodError):
    """This clip cannot be done, but the others can."""


@dataclass(frozen=True)
class Job:
    source: Source
    name: str
    """Changes with the source's files, the settings and vcod's code."""
    key: bytes = field(repr=False)
    """Known only to this user's runs of this job."""

    @classmethod
    def of(cls, source: Source, settings: object) -> "Job":
        """The `repr` of `settings` must hold all else that the results depend on."""
        # Nothing shows that an array is the one that an earlier run had.
        content = stamps_of(source.files) or uuid.uuid4()
        name = hashlib.sha256(ascii((code_digest(), settings, source.stills, content)).encode()).hexdigest()
        return cls(source, name, hmac.digest(_secret(), name.encode(), "sha256"))


@cache
def code_digest() -> str:
    """Unlike the version number, it tells any two installs from git apart."""
    package = Path(__file__).parents[1]
    sources = (path.read_text("utf-8") for path in sorted(package.rglob("*.py"), key=Path.as_posix))
    return hashlib.sha256("".join(sources).encode()).hexdigest()


def _secret() -> bytes:
    path = cache_folder() / "secret"
    if not path.exists():
        with replacing(path) as partial:
            partial.touch(mode=0o600)
            partial.write_bytes(secrets.token_bytes())
    return path.read_bytes()
