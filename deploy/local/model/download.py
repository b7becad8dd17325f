"""Downloads a model from Hugging Face. An interrupted download carries on."""

import re
import shutil
from pathlib import Path

from huggingface_hub import hf_hub_download, list_repo_files

from threadkeep.local.cache import run_as_filler
from threadkeep.local.model import smollm

# The usual balance of size and quality.
DEFAULT_QUANTISATION = "Q4_K_M"

_PART_NUMBER = re.compile(r"-\d{5}-of-\d{5}")


def choose_files(files: list[str], quantisation: str | None) -> list[str]:
    """The parts of one model among a repository's files."""
    # An "mmproj" file is a vision add-on, not a model.
    weights = [file for file in files if file.endswith(".gguf") and "mmproj" not in file]
    if not weights:
        raise LookupError("The repository has no GGUF file.")
    models = sorted({_PART_NUMBER.sub("", file) for file in weights})
    wanted = (quantisation or DEFAULT_QUANTISATION).lower()
    matches = [model for model in models if wanted in model.lower()]
    if not matches and not quantisation and len(models) == 1:
        matches = models
    if not matches:
        raise LookupError(f"Add :QUANTISATION to choose one of {', '.join(models)}.")
    return [file for file in weights if _PART_NUMBER.sub("", file) == min(matches, key=len)]


def download(folder: Path, choice: str) -> None:
    repository, _, quantisation = choice.partition(":")
    if repository.startswith(smollm.REPOSITORY_PREFIX) and not repository.endswith("GGUF"):
        source = folder / "source"
        for file in smollm.SOURCE_FILES:
            hf_hub_download(repository, file, local_dir=source)
        smollm.convert(source, folder / f"{Path(repository).name}.gguf")
        shutil.rmtree(source)
    else:
        for file in choose_files(list_repo_files(repository), quantisation or None):
            hf_hub_download(repository, file, local_dir=folder)


if __name__ == "__main__":
    run_as_filler(download)
