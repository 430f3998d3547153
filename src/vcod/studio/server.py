"""Starting and stopping the studio."""

import errno
import ipaddress
import logging
import os
import secrets
import socket
import threading
import time
import webbrowser
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any, Self
from urllib.parse import quote

import uvicorn

from vcod.api.project import import_inputs
from vcod.errors import VcodError
from vcod.files import PathLike
from vcod.media.source import DEFAULT_FPS
from vcod.pipeline.inputs.found import Failure
from vcod.progress import Progress, silent
from vcod.project import Project
from vcod.studio.app import create_app
from vcod.studio.context import Context
from vcod.studio.guard import Access
from vcod.studio.routes.uploads import remove_stale_uploads

logger = logging.getLogger(__name__)

USUAL_PORTS = range(8765, 8785)
_SHORTEST_TOKEN = 16
_PATIENCE_SECONDS = 2


class Studio:
    """A running studio. It serves from a thread, so a notebook can go on, until it is closed.

    Args:
        project: Its folder, which becomes a project if it is new or empty.
        host: The address to listen on. Any but loopback needs a token, which is made if none is given.
        port: By default 8765, or the next that is free. 0 takes any.
        token: By default `VCOD_TOKEN`, if that is set.
        allowed_hosts: Further names by which browsers reach this machine.
        weights: Those of the detector, which proposes objects.
    """

    def __init__(
        self,
        project: PathLike,
        *,
        host: str = "127.0.0.1",
        port: int | None = None,
        token: str | None = None,
        allowed_hosts: Iterable[str] = (),
        weights: PathLike = "small",
        device: str = "auto",
    ) -> None:
        token = token or os.environ.get("VCOD_TOKEN") or None
        if token and len(token) < _SHORTEST_TOKEN:
            raise VcodError(f"a token needs at least {_SHORTEST_TOKEN} characters, not {len(token)}")
        listener = _listen(host, port)
        try:
            self.project = Project(project, create=True)
        except BaseException:
            listener.close()
            raise
        remove_stale_uploads(self.project)
        address, port = ipaddress.ip_address(listener.getsockname()[0]), listener.getsockname()[1]
        names = {host, *allowed_hosts}
        # Another name for a loopback address means a proxy, and so visitors from elsewhere.
        if not address.is_loopback or names != {host}:
            token = token or secrets.token_urlsafe(24)
            names |= {socket.gethostname(), f"{socket.gethostname()}.local"}
        shown = socket.gethostname() if address.is_unspecified else f"[{host}]" if ":" in host else host
        self.url = f"http://{shown}:{port}/" + (f"?token={quote(token, safe='')}" if token else "")
        """The address to open, with the token if there is one."""
        self.failures: list[Failure] = []

        self._context = Context(self.project, os.fspath(weights), device)
        app = create_app(self._context, Access(token, frozenset(name.lower() for name in names)))
        config = uvicorn.Config(
            app, log_config=None, access_log=False, ws="none", lifespan="off", timeout_graceful_shutdown=1
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._serve, args=(listener,), daemon=True)
        self._thread.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def wait(self) -> None:
        """Return at Ctrl-C."""
        try:
            logger.info("Press Ctrl-C to stop it.")
            while self._thread.is_alive():
                time.sleep(0.2)  # Windows cannot interrupt a `join`.
        except KeyboardInterrupt:
            logger.info("Stopping. The project is in %s", self.project.folder)

    def close(self) -> None:
        self._server.should_exit = True
        self._thread.join(_PATIENCE_SECONDS)
        self._context.jobs.close()
        self.project.close()

    def _serve(self, listener: socket.socket) -> None:
        def is_news(_: logging.LogRecord) -> bool:
            """A request that closing cuts short, such as a click that waits for its model, is none."""
            return not self._server.should_exit

        server_log = logging.getLogger("uvicorn.error")
        server_log.addFilter(is_news)
        self._server.run([listener])
        server_log.removeFilter(is_news)


def annotate(
    project: PathLike,
    inputs: Iterable[PathLike] | PathLike = (),
    *,
    fps: float | None = DEFAULT_FPS,
    stills: bool = False,
    cut: bool = True,
    browser: bool = True,
    progress: Progress = silent,
    **options: Any,
) -> Studio:
    """Create or open a project, add `inputs` to it, and return its running studio. `options` are `Studio`'s.

    An input that cannot be read is logged and listed in the studio's `failures`, unless all are: that raises.
    """
    with ExitStack() as on_error:
        studio = on_error.enter_context(Studio(project, **options))
        if inputs:
            added = import_inputs(studio.project, inputs, fps=fps, stills=stills, cut=cut, progress=progress)
            if added.failures and not added.clip_ids and not added.skipped:
                raise VcodError(f"nothing could be added to {project}")
            studio.failures = added.failures
        on_error.pop_all()
    logger.info("The studio is at %s", studio.url)
    if browser:  # In a thread, because some browsers return only when they are closed.
        threading.Thread(target=webbrowser.open, args=(studio.url,), daemon=True).start()
    return studio


def _listen(host: str, port: int | None) -> socket.socket:
    if not host.strip():  # As from an unset shell variable. To a socket it would mean every address.
        raise VcodError("the host is empty: give an address, such as 127.0.0.1")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for option in USUAL_PORTS if port is None else [port]:
        try:
            listener = socket.create_server((host, option), family=family)
        except (OSError, OverflowError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                raise VcodError(f"cannot listen on {host}, port {option}: {error}") from error
        else:
            # Connections inherit this. Without it, each small answer waits 40 ms for an acknowledgement.
            listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            return listener
    raise VcodError(f"port {port or USUAL_PORTS[0]} is in use: choose another with --port")
