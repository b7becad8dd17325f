from dataclasses import dataclass
from importlib.util import find_spec

TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Finding:
    subject: str
    problem: str | None = None


def is_installed(package: str) -> bool:
    return find_spec(f"threadkeep.{package}") is not None
