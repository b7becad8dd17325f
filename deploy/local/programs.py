"""Installs programs from conda-forge into the cache folder, with no conda."""

import asyncio
import fcntl
import hashlib
import subprocess
import sys
from pathlib import Path

from threadkeep.local.errors import LaunchError
from threadkeep.local.folders import cache_dir
from threadkeep.local.terminal import say

# A data folder can be read only by the major version of PostgreSQL that made it.
POSTGRESQL = "postgresql 18.*"
VALKEY = "valkey-server 9.*"
LLAMA_CPP = "llama.cpp * cpu*"


def programs_from(*packages: str) -> Path:
    """Returns the `bin` folder of these packages, installing them the first time."""
    digest = hashlib.sha256(" ".join(packages).encode()).hexdigest()[:8]
    name = packages[0].split()[0]
    prefix = cache_dir() / "programs" / f"{name}-{digest}"
    if not _installed_mark(prefix).exists():
        say(f"Downloading {name} (first use only)")
        # The solver's memory goes away with its process. The umask lets PostgreSQL's user in.
        command = [sys.executable, "-P", "-m", __name__, str(prefix), *packages]
        if subprocess.run(command, umask=0o022, check=False).returncode != 0:
            raise LaunchError(f"Could not install {name} from conda-forge into {prefix}.")
    return prefix / "bin"


def _installed_mark(prefix: Path) -> Path:
    return prefix / ".installed"


async def _install(prefix: Path, packages: list[str]) -> None:
    import rattler

    downloads = cache_dir() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)


def _install_once(prefix: Path, packages: list[str]) -> None:
    prefix.mkdir(parents=True, exist_ok=True)
    with (prefix / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not _installed_mark(prefix).exists():
            asyncio.run(_install(prefix, packages))
            _installed_mark(prefix).touch()


if __name__ == "__main__":
    try:
        _install_once(Path(sys.argv[1]), sys.argv[2:])
    except Exception as error:  # rattler's errors share no base class
        sys.exit(str(error))
