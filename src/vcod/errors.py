"""The error that users are meant to read."""


class VcodError(Exception):
    """Bad input or set-up. The message names the cause, and commands print it without a traceback."""
