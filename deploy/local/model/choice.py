"""Decides whether `up` runs a model of its own, and which."""

import json
from collections.abc import Mapping
from pathlib import Path

from threadkeep.local.data_dir import DataDir
from threadkeep.local.errors import LaunchError
from threadkeep.local.model.files import default_model_file, model_file
from threadkeep.local.model.server import LocalModel
from threadkeep.local.terminal import say


def choose_local_model(
    choice: str | None, settings: Mapping[str, str], data: DataDir
) -> LocalModel | None:
    if choice == "none":
        return None
    if choice:
        if "THREADKEEP_MODEL_BASE_URL" in settings:
            raise LaunchError("Use either --model or THREADKEEP_MODEL_BASE_URL, not both.")
        return LocalModel(model_file(choice), data.log("model"))
    if _has_provider(settings):
        return None
    try:
        return LocalModel(default_model_file(), data.log("model"))
    except LaunchError as error:
        say(f"{error.message} Starting with no model: add a provider in the page's settings.")
        return None


def _has_provider(settings: Mapping[str, str]) -> bool:
    if "THREADKEEP_MODEL_BASE_URL" in settings:
        return True
    if not (path := settings.get("THREADKEEP_CONFIG")):
        return False
    try:
        config = json.loads(Path(path).read_bytes())
    except (OSError, ValueError) as error:
        raise LaunchError(f"THREADKEEP_CONFIG: {path}: {error}") from None
    return isinstance(config, dict) and bool(config.get("providers"))
