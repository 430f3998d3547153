"""Finding pretrained backbones, on disk first and on the Hugging Face hub only when they are missing."""

import logging
from pathlib import Path

from vcod.errors import VcodError

logger = logging.getLogger(__name__)

FILES = ("config.json", "model.safetensors")


def find_backbone(name: str, option: str = "--backbone") -> Path:
    """The folder that holds the files of `name`, which is a folder or a model on the hub."""
    if Path(name).is_dir():
        for file in FILES:
            if not (Path(name) / file).is_file():
                raise VcodError(f"{name}: a backbone folder needs {file}")
        return Path(name)

    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        logger.info("Downloading the backbone %s. Later runs need no network.", name)
        return Path([hf_hub_download(name, file) for file in FILES][0]).parent  # noqa: RUF015
    except Exception as error:  # The hub's errors, and those of its HTTP client, share no base class.
        raise VcodError(
            f"the model {name} is not on this machine and could not be fetched ({type(error).__name__}). "
            f"Fetch {' and '.join(FILES)} from https://huggingface.co/{name} into a folder, "
            f"and pass that folder as {option}"
        ) from error
