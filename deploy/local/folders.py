"""Where programs and data live by default.

Root gets the system's folders: PostgreSQL then runs as another user, who cannot enter root's home.
"""

import os
from pathlib import Path

from platformdirs import PlatformDirs

_FOLDERS = PlatformDirs("threadkeep")


def is_root() -> bool:
    return os.geteuid() == 0


def cache_dir() -> Path:
    """Holds only what can be downloaded again."""
    if chosen := os.environ.get("THREADKEEP_CACHE_DIR"):
        return Path(chosen).absolute()
    return _FOLDERS.site_cache_path if is_root() else _FOLDERS.user_cache_path


def default_data_dir() -> Path:
    return Path("/var/lib/threadkeep") if is_root() else _FOLDERS.user_data_path
