"""Joins `video.py` and the modules behind it into one script, so that the cues are written only once."""

import ast
import inspect
from types import ModuleType

from vcod import arrays
from vcod.media import resizing
from vcod.models.architecture import Architecture
from vcod.motion import cues, cuts, flow
from vcod.runtime.export import video

SCRIPT_FILE = "oscnet_video.py"
FIRST_LINE = "# Written by `vcod export`, which replaces this file: edit a copy. Licence: Apache-2.0.\n"


def video_script() -> str:
    imports, bodies = zip(*map(_split, (arrays, resizing, flow, cuts, cues, video)), strict=True)
    # The real class needs pydantic.
    members = (vars(Architecture)["input_size"], vars(Architecture)["cue_patch_size"].fget)
    architecture = "\n".join(["class Architecture(SimpleNamespace):", *map(inspect.getsource, members)])
    needed = {"from types import SimpleNamespace"}.union(*imports)
    parts = [f'"""{video.__doc__}"""', "\n".join(sorted(needed)), *bodies[:-1], architecture, bodies[-1]]
    return FIRST_LINE + "\n\n\n".join(part.strip() for part in parts) + "\n"


def _split(module: ModuleType) -> tuple[set[str], str]:
    """Its imports from other packages, and the source that follows its imports."""
    source = inspect.getsource(module)
    imports = [node for node in ast.parse(source).body if isinstance(node, ast.Import | ast.ImportFrom)]
    foreign = {line for line in map(ast.unparse, imports) if not line.startswith("from vcod")}
    return foreign, "\n".join(source.splitlines()[imports[-1].end_lineno :])
