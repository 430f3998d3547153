"""`vcod export`: from trained weights to an ONNX file."""

from dataclasses import dataclass
from pathlib import Path

from vcod.errors import VcodError
from vcod.files import PathLike, replacing
from vcod.models.checkpoint import open_checkpoint
from vcod.progress import Progress, silent
from vcod.runtime.export.script import FIRST_LINE, SCRIPT_FILE, video_script


@dataclass(frozen=True)
class Exported:
    model: Path
    script: Path
    """Runs the model on video. Stills do not need it."""
    licence: str
    """The terms of the weights, as the model's metadata gives them."""


def export(
    out: PathLike,
    *,
    weights: str | Path = "small",
    backbone: str | Path | None = None,
    progress: Progress = silent,
) -> Exported:
    """Write the whole network, backbone included, to the ONNX file `out`, and `oscnet_video.py` beside it.

    Args:
        weights: `small`, `base`, a weights file or a training run's folder.
        backbone: A folder or hub name to use instead of the one that the weights name.
    """
    model = Path(out).absolute()
    if model.suffix.lower() != ".onnx" or model.is_dir():
        raise VcodError(f"{out}: name a file that ends in .onnx")
    script = model.with_name(SCRIPT_FILE)
    if script.exists() and not script.read_bytes().startswith(FIRST_LINE.strip().encode()):
        raise VcodError(f"{script} would be replaced: rename it, or export to another folder")
    checkpoint = open_checkpoint(weights)
    progress("Exporting", 0, None)
    # Only now, since they load torch.
    from vcod.models.oscnet.network import OSCNet
    from vcod.runtime.export.onnx_file import as_onnx, licence_of

    licence = licence_of(checkpoint)
    content = as_onnx(OSCNet.from_checkpoint(checkpoint, backbone), licence)
    try:
        with replacing(script) as partial_script, replacing(model) as partial_model:
            partial_script.write_text(video_script(), "utf-8")
            partial_model.write_bytes(content)
    except OSError as error:  # Its own words would name a hidden, partial file.
        raise VcodError(f"cannot write to the folder {model.parent}: {error.strerror}") from error
    return Exported(model, script, licence)
