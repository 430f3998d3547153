"""What people may type. It is kept as it is, whatever it looks like."""

import unicodedata
from collections.abc import Mapping

from vcod.errors import VcodError
from vcod.media.names import usable_name

MAX_NAME_CHARACTERS = 200
MAX_COMMENT_CHARACTERS = 2000
MAX_ATTRIBUTES = 100
_MOST_MARKS_PER_LETTER = 4


def checked_text(text: str, what: str, longest: int = MAX_NAME_CHARACTERS) -> str:
    """Without the space around it, and composed, so that a name is the same from any keyboard."""
    text = text.strip()
    if len(text) <= _MOST_MARKS_PER_LETTER * longest:  # Composing a long run of accents takes quadratic time.
        text = unicodedata.normalize("NFC", text)
    if not 0 < len(text) <= longest:
        raise VcodError(f"{what} must have 1 to {longest} characters, not {len(text)}")
    if any(unicodedata.category(letter) in ("Cc", "Cs") and letter not in "\n\t" for letter in text):
        raise VcodError(f"{what} cannot hold control characters: {text!r}")
    return text


def checked_person(name: str) -> str:
    return checked_text(name, "a person's name")


def optional_text(text: str | None, what: str) -> str | None:
    return checked_text(text, what) if text and text.strip() else None


def checked_clip_name(name: str) -> str:
    name = checked_text(name, "a clip's name")
    if name != usable_name(name) or not set(name).isdisjoint("/\\\n\t"):
        raise VcodError(f"{name!r} cannot name a clip, as exports need it for a folder's name")
    return name


def checked_attributes(attributes: Mapping[str, str | None]) -> dict[str, str | None]:
    check_attribute_count(len(attributes))
    return {
        checked_text(name, "an attribute's name"): optional_text(value, f"the value of {name!r}")
        for name, value in attributes.items()
    }


def check_attribute_count(count: int) -> None:
    if count > MAX_ATTRIBUTES:
        raise VcodError(f"a clip can have {MAX_ATTRIBUTES} attributes, not {count}")
