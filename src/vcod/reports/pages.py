"""HTML pages that work offline, from the templates beside this file."""

import os
from pathlib import Path, PurePath
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from vcod.files import replacing


def relative_url(path: str | PurePath) -> str:
    """A path from the page's folder as a link, in which `#`, `%`, `?` and `:` are only characters."""
    return quote(os.fsencode(PurePath(path).as_posix()))


_templates = Environment(
    loader=PackageLoader("vcod.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["url"] = relative_url


def write_page(path: Path, template: str, /, **values: object) -> None:
    """Fill a template that extends `base.html`. Values are escaped; links to files need the `url` filter."""
    with replacing(path) as partial, partial.open("w", encoding="utf-8", errors="replace") as page:
        page.writelines(_templates.get_template(template).generate(values))
