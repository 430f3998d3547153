"""One clip's share of a batch, with a name that tells whether an earlier run did the very same work."""

import hashlib
import hmac
import secrets
from dataclasses import dataclass, field
from importlib.metadata import version

from vcod.errors import VcodError
from vcod.files import cache_folder, replacing
from vcod.media.source import Source
from vcod.pipeline.results.content import Content, content_of
from vcod.pipeline.results.ledger import Command

RESULTS_VERSION = 2
"""Raise it when equal footage, options and weights give other results, or resume states change."""


class ClipError(VcodError):
    """This clip cannot be done, but the others can."""


def release() -> str:
    """Equal for installs that can share a run."""
    return f"{version('vcod')} with results version {RESULTS_VERSION}"


def _secret() -> bytes:
    path = cache_folder() / "secret"
    if not path.exists():
        with replacing(path) as partial:
            partial.touch(mode=0o600)
            partial.write_bytes(secrets.token_bytes())
    return path.read_bytes()


@dataclass(frozen=True)
class Work:
    """What a run does to each clip. Its objects are compared by their `repr`."""

    command: Command
    settings: object
    """All that the results depend on, besides the footage."""
    settings_in_version_1: object
    """The same, as a results folder of version 1 knew them."""
    manner: object = None
    """What else must be equal for one run to go on from another's resume state."""
    secret: bytes = field(default_factory=lambda: _secret() + release().encode(), repr=False)
    """This user's. A cluster's workers get it with the job."""


@dataclass(frozen=True)
class ClipJob:
    source: Source
    content: Content
    work: Work

    @property
    def name(self) -> str:
        """Changes with the footage, the settings and the version of the results."""
        footage = self.content.digests, self.source.stills, self.source.frame_index
        return hashlib.sha256(ascii((RESULTS_VERSION, self.work.settings, footage)).encode()).hexdigest()

    @property
    def key(self) -> bytes:
        """Signs its resume states."""
        return hmac.digest(self.work.secret, ascii((self.name, self.work.manner)).encode(), "sha256")

    def check_footage(self) -> None:
        """A card may be swapped while a long run is under way."""
        digests, stamp = self.content
        if self.source.files and content_of(self.source, {stamp: digests}).digests != digests:
            raise ClipError(f"{self.source.path}: it has changed or gone since the run began")
