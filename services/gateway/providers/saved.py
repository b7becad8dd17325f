"""The file in which added providers, with their keys, outlast the process."""

import os
from pathlib import Path
from tempfile import NamedTemporaryFile

import msgspec
from pydantic import SecretStr, TypeAdapter

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.models.config import ProviderConfig, ProviderName

Saved = dict[ProviderName, ProviderConfig]

_SAVED = TypeAdapter(Saved)


def editable_providers_file(gateway: Gateway) -> Path | None:
    """None on a shared server, where any user could send everyone's chats to their own host."""
    return gateway.models.settings.providers_file if gateway.access.is_loopback_only else None


def read_saved(path: Path) -> Saved:
    return _SAVED.validate_json(path.read_bytes()) if path.exists() else {}


def write_saved(path: Path, providers: Saved) -> None:
    """Only the file's owner can read it, and a crash leaves the earlier one whole."""
    fields = _SAVED.dump_python(providers, by_alias=True, exclude_defaults=True)
    with NamedTemporaryFile(dir=path.parent, delete=False) as draft:
        draft.write(msgspec.json.encode(fields, enc_hook=_reveal))
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)


def _reveal(value: object) -> str:
    return value.get_secret_value() if isinstance(value, SecretStr) else str(value)
