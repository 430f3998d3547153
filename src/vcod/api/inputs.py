"""Listing the clips in what a user points at."""

from collections.abc import Iterable
from pathlib import Path

from vcod.files import PathLike
from vcod.pipeline.inputs.found import Inputs
from vcod.pipeline.inputs.opening import Input, open_inputs
from vcod.pipeline.results.folder import ResultsFolder


def find_sources(
    inputs: Input | Iterable[Input], *, out: PathLike | None = None, stills: bool = False
) -> Inputs:
    """The clips in `inputs` as `sources`, what cannot be read as `failures`, and other files as `skipped`.

    Args:
        inputs: Videos, images, folders, data sets or arrays. A list of single pictures is one clip.
        out: Name the clips as `detect` would in this results folder. Nothing is written.
        stills: The images in a folder or array are unrelated.
    """
    found = open_inputs(inputs, stills=stills)
    if out is not None:
        ResultsFolder(Path(out)).preview_names(found)
    return found
