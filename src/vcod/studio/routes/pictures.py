"""Frames, as they are stored or smaller."""

from io import BytesIO
from typing import Annotated

from fastapi import APIRouter, Query, Response
from PIL import Image

from vcod.project import NotFoundError
from vcod.studio.context import Shared

router = APIRouter()


@router.get("/frames/{frame_id}/picture")
def picture(context: Shared, frame_id: int, side: Annotated[int | None, Query(ge=16)] = None) -> Response:
    """With `side`, a JPEG that is no longer than that."""
    frame = context.project.frame(frame_id)
    path = context.project.path_of(frame)
    if not path.is_file():
        raise NotFoundError(f"{frame.file} is missing from the project")
    if side is None or side >= max(frame.height, frame.width):
        return Response(path.read_bytes(), media_type="image/png" if path.suffix == ".png" else "image/jpeg")
    with Image.open(path) as image:
        # A gap of 1 lets a JPEG be decoded straight at a half, a quarter or an eighth of its size.
        image.thumbnail((side, side), Image.Resampling.BILINEAR, reducing_gap=1)
        image.convert("RGB").save(encoded := BytesIO(), "JPEG", quality=92)
    return Response(encoded.getvalue(), media_type="image/jpeg")
