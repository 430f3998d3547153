"""Finding pretrained backbones, on disk first and on the Hugging Face hub only when they are missing."""

import logging
from pathlib import Path

from vcod.errors import VcodError
from vcod.files import digest_of

logger = logging.getLogger(__name__)

FILES = ("config.json", "model.safetensors")
# The commits that the shipped weights were trained and measured with. A model's main branch may change.
REVISIONS = {
    "facebook/dinov2-small": "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    "facebook/dinov2-base": "f9e44c814b77203eaa57a6bdbbd535f21ede1415",
    "facebook/dinov2-large": "47b73eefe95e8d44ec3623f8890bd894b6ea2d6c",
    "facebook/sam2.1-hiera-tiny": "de431c4043854a71d8101e17995dfe596bf101a5",
    "facebook/sam2.1-hiera-small": "ee5bba1d82bb8749febdf90f45e84b687142ba03",
    "facebook/sam2.1-hiera-base-plus": "b7320756a13354e7530a63935656d35b2f91a290",
    "facebook/sam2.1-hiera-large": "665f8e2ad61cf5f53d65644ff27c8ee525124610",
}


def identity_of(name: str) -> object:
    """What tells one model from another, wherever its folder lies. Nothing is downloaded."""
    if Path(name).is_dir():
        return [digest_of(find_backbone(name) / file) for file in FILES]
    return name, REVISIONS.get(name)


def find_backbone(name: str) -> Path:
    """The folder that holds the files of `name`, which is a folder or a model on the hub."""
    if Path(name).is_dir():
        for file in FILES:
            if not (Path(name) / file).is_file():
                raise VcodError(f"{name}: a backbone folder needs {file}")
        return Path(name)

    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    revision = REVISIONS.get(name)
    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in FILES]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        logger.info("Downloading %s. Later runs need no network.", name)
        # Its environment variable is read only on import, which the program may have done already.
        constants.HF_HUB_DISABLE_TELEMETRY = True
        paths = [hf_hub_download(name, file, revision=revision) for file in FILES]
        return Path(paths[0]).parent
    except Exception as error:  # The hub's errors, and those of its HTTP client, share no base class.
        command = " ".join(["hf download", name, *FILES, *(["--revision", revision] if revision else [])])
        raise VcodError(
            f"the model {name} is not on this machine and could not be fetched ({type(error).__name__}). "
            f"Run `{command}` on a machine with a network, and copy the model's folder in its Hugging Face "
            f"cache to {constants.HF_HUB_CACHE}"
        ) from error
