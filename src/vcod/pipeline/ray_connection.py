"""Joining a Ray cluster, or starting one that reports nothing and that nobody else can reach."""

import logging
import os
import secrets
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import node, ray_constants, services
from ray._private.authentication_test_utils import reset_auth_token_state

from vcod.errors import VcodError

_ANSWER_SECONDS = 10


@contextmanager
def connected(address: str | None) -> Iterator[None]:
    """Without an address: the cluster that this program or machine has joined, or else a new one."""
    if ray.is_initialized():
        yield
        return
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, RAY_USAGE_STATS_ENABLED="0"))
        try:
            if address in (None, "auto"):
                address = services.get_ray_address_from_environment(address, None)  # type: ignore[arg-type]
            if address in (None, "local"):
                stack.enter_context(private_nodes())
                ray.init("local", include_dashboard=False, logging_level=logging.ERROR)
            else:
                _knock(str(address))
                ray.init(address, logging_level=logging.ERROR)
        except (OSError, ValueError) as error:
            raise VcodError(f"cannot join the Ray cluster at {address or 'this machine'}: {error}") from error
        stack.callback(ray.shutdown)
        yield


@contextmanager
def private_nodes() -> Iterator[None]:
    """Nodes that start in this block listen on loopback alone, and want a token that only we have."""
    secret = {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex()}
    quiet = {"RAY_USAGE_STATS_ENABLED": "0", ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0"}
    with ExitStack() as stack:
        stack.callback(reset_auth_token_state)
        stack.enter_context(patch.dict(os.environ, secret | quiet))
        stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        # Even with usage reporting off, this server asks the cloud providers' metadata addresses where it
        # is. Ray has no setting to leave it out, and tasks do not need it.
        stack.enter_context(patch.object(node.Node, "start_api_server"))
        reset_auth_token_state()
        yield


def _knock(address: str) -> None:
    """Ray itself tries a dead address for minutes."""
    parts = urlsplit(address if "://" in address else f"//{address}")
    if not (parts.hostname and parts.port):
        raise ValueError("an address is HOST:PORT")
    socket.create_connection((parts.hostname, parts.port), _ANSWER_SECONDS).close()
