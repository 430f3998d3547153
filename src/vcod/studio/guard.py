"""Who may talk to the studio, and what its pages may do."""

import ipaddress
import secrets
from dataclasses import dataclass

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HEADERS = {
    "content-security-policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "cross-origin-resource-policy": "same-origin",
    "referrer-policy": "no-referrer",
    "x-content-type-options": "nosniff",
    # Footage may be confidential, so it stays out of the disks of the computers that view it.
    "cache-control": "no-store",
}


@dataclass(frozen=True)
class Access:
    token: str | None = None
    """If set, every request needs it."""
    host_names: frozenset[str] = frozenset()
    """The names that browsers may use for this machine, besides `localhost` and its IP addresses."""

    def knows(self, host: str) -> bool:
        """Any other name may be one that a web site has pointed at this machine, to read its answers."""
        try:
            return ipaddress.ip_address(host).is_loopback or self.token is not None
        except ValueError:
            return host == "localhost" or host in self.host_names

    def accepts(self, token: str) -> bool:
        return self.token is None or secrets.compare_digest(token.encode(), self.token.encode())


class Guard:
    """Refuses a request before any of its body is read."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        answer = self._intercept(Request(scope)) if scope["type"] == "http" else None
        await (answer or self._app)(scope, receive, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        headers = request.headers
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if not port.isdecimal():
            name, port = host, ""
        if not self._access.knows(name.strip("[]")):
            return PlainTextResponse(f"The studio does not answer to {name!r}. See --allow-host.", 403)

        is_visit = request.method == "GET" and request.scope["path"] == "/"
        is_own_origin = headers.get("origin") in (None, f"http://{host}", f"https://{host}")
        is_own_page = headers.get("sec-fetch-site") in (None, "none", "same-origin")
        if not is_own_origin or not (is_own_page or is_visit):
            return PlainTextResponse("The studio does not answer other web sites.", 403)

        cookie = f"vcod-{port}"  # Browsers share cookies among ports, and so among studios.
        if is_visit and self._access.token and self._access.accepts(request.query_params.get("token", "")):
            # The redirect takes the token out of the address bar. Strict would lose the cookie on the way.
            response = RedirectResponse("/", 303)
            response.set_cookie(cookie, self._access.token, httponly=True, samesite="lax")
            return response
        offered = (request.cookies.get(cookie, ""), headers.get("authorization", "").removeprefix("Bearer "))
        if not any(map(self._access.accepts, offered)):
            message = "This studio needs its token. Open the whole address that `vcod annotate` printed."
            return PlainTextResponse(message, 401, {"www-authenticate": "Bearer"})
        return None
