"""The largest mask that is decoded."""

from vcod.errors import VcodError

MAX_PIXELS = 80_000_000


def check_size(height: int, width: int) -> None:
    """Refuse a stated size before any memory is spent on it."""
    if height < 1 or width < 1 or height * width > MAX_PIXELS:
        raise VcodError(f"a mask must have 1 to {MAX_PIXELS:,} pixels, but the size is {width}×{height}")
