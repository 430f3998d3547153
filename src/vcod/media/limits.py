"""The largest picture that is read, checked against headers before anything is decoded."""

from vcod.errors import VcodError

MAX_SIDE_PIXELS = 16384
MAX_PIXELS = 8192 * 8192
LIMIT = f"the limit of {MAX_PIXELS // 10**6} megapixels and {MAX_SIDE_PIXELS} pixels a side"


def check_size(height: int, width: int, origin: object) -> None:
    """Refuse a picture beyond the limit, naming its `origin`."""
    if height * width > MAX_PIXELS or max(height, width) > MAX_SIDE_PIXELS:
        raise VcodError(f"{origin}: {width}×{height} pixels is beyond {LIMIT}")
