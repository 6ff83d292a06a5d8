"""Where the embedding model is kept. Only `download` uses the network."""

import os
from pathlib import Path

from byway.core.errors import BywayError, missing_extra_remedy
from byway.project.options.memory import MODEL_FOLDER, SEMANTIC
from byway.project.project import Project
from byway.project.user_folders import cache_folder

NAME = "all-MiniLM-L6-v2"
NETWORK, TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_REPOSITORY = f"Xenova/{NAME}"
_PACKAGES = ("numpy", "onnxruntime", "tokenizers", "huggingface_hub")


class BrokenModel(BywayError):
    """The model's files are there, but cannot be used."""


def folder(project: Project) -> Path:
    if chosen := project.settings.get_or_default(MODEL_FOLDER):
        return Path(os.path.expanduser(chosen))
    return Path(cache_folder(project.environ), NAME)


def is_downloaded(project: Project) -> bool:
    place = folder(project)
    return all((place / name).is_file() for name in (NETWORK, TOKENIZER))


def is_installed() -> bool:
    from importlib.util import find_spec

    return all(find_spec(package) for package in _PACKAGES)


def in_use(project: Project) -> bool:
    return is_downloaded(project) and project.settings.get_or_default(SEMANTIC) and is_installed()


def require_extra() -> None:
    if not is_installed():
        raise BywayError(
            "Matching by meaning needs the `semantic` extra.",
            missing_extra_remedy("semantic"),
        )


def download(project: Project, *, again: bool = False) -> None:
    require_extra()
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download

    for name in (TOKENIZER, NETWORK):
        try:
            hf_hub_download(_REPOSITORY, name, local_dir=folder(project), force_download=again)
        except Exception as error:  # the hub passes on whatever its HTTP client raises
            raise BywayError(
                f"Cannot download {name} of {_REPOSITORY}: {error}",
                f"Check the connection to Hugging Face, or put the file in {folder(project)}.",
            ) from None
