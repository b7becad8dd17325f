"""Finds the GGUF file to run, fetching it into the cache folder the first time."""

import re
from pathlib import Path

from threadkeep.local.cache import fill_once
from threadkeep.local.errors import LaunchError
from threadkeep.local.folders import cache_dir
from threadkeep.local.terminal import say

# Apache-2.0, multilingual, calls tools, and answers with no thinking pause on a laptop's CPU.
DEFAULT_MODEL = "unsloth/Qwen3-4B-Instruct-2507-GGUF"
FALLBACK_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"

_REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*(:[\w.-]+)?")


def model_file(choice: str) -> Path:
    """`choice` is a GGUF file, or a Hugging Face repository as OWNER/NAME[:QUANTISATION]."""
    path = Path(choice).expanduser()
    if path.is_file():
        return path.absolute()
    if choice.endswith(".gguf") or not _REPOSITORY.fullmatch(choice):
        raise LaunchError(f"{choice} is neither a file nor a Hugging Face repository (OWNER/NAME).")
    folder = cache_dir() / "models" / choice.replace("/", "--")
    fill_once(folder, f"the model {choice}", f"{__package__}.download", choice)
    # llama.cpp finds the other parts of a split model from the first.
    return min(folder.rglob("*.gguf"))


def default_model_file() -> Path:
    try:
        return model_file(DEFAULT_MODEL)
    except LaunchError as error:
        say(f"{error.message} Using the much weaker {FALLBACK_MODEL} instead.")
        return model_file(FALLBACK_MODEL)
