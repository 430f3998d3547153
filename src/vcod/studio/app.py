"""The web application: routes, pages, limits, and errors as answers."""

from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.encoders import jsonable_encoder
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.types import ASGIApp

from vcod.errors import VcodError
from vcod.project import ConflictError, NotFoundError, SaveError
from vcod.studio.context import Context
from vcod.studio.guard import Access, Guard
from vcod.studio.routes import clips, exports, labels, models, overview, pictures, uploads

MAX_REQUEST_BYTES = 16_000_000
"""For everything but uploads."""
ROUTES = (overview, clips, labels, pictures, models, uploads, exports)

_PAGES = Path(__file__).with_name("pages")
# Not from `mimetypes`, which on Windows can call scripts plain text, and browsers then refuse them.
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_STATUSES = {NotFoundError: 404, ConflictError: 409, SaveError: 507, OSError: 507, VcodError: 400}


def create_app(context: Context, access: Access) -> ASGIApp:
    app = FastAPI(
        openapi_url=None,  # Which also removes the documentation pages, whose scripts come from the internet.
        max_body_size=MAX_REQUEST_BYTES,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _malformed, **dict.fromkeys(_STATUSES, _refused)},
    )
    app.state.context = context
    for routes in ROUTES:
        app.include_router(routes.router, prefix="/api")

    pages = {path.relative_to(_PAGES).as_posix(): path for path in _PAGES.rglob("*.*")}

    @app.get("/{name:path}")
    async def page(name: str) -> Response:
        if not (path := pages.get(name or "index.html")):
            raise NotFoundError("there is no such page")
        return Response(path.read_bytes(), media_type=_MEDIA_TYPES.get(path.suffix))

    return Guard(app, access)


async def _refused(request: Request, error: Exception) -> JSONResponse:
    status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
    theirs = {"theirs": jsonable_encoder(error.theirs)} if isinstance(error, ConflictError) else {}
    return JSONResponse({"detail": str(error), **theirs}, status)


async def _malformed(request: Request, error: RequestValidationError) -> JSONResponse:
    fault = error.errors()[0]
    return JSONResponse({"detail": f"{'.'.join(map(str, fault['loc'])):.200}: {fault['msg']}"}, 422)
