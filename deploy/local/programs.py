"""Installs programs from conda-forge into the cache folder, with no conda."""

import asyncio
import hashlib
from pathlib import Path

from threadkeep.local.cache import fill_once, run_as_filler
from threadkeep.local.folders import cache_dir

# A data folder can be read only by the major version of PostgreSQL that made it.
POSTGRESQL = "postgresql 18.*"
VALKEY = "valkey-server 9.*"
LLAMA_CPP = "llama.cpp * cpu*"


def programs_from(*packages: str) -> Path:
    """Returns the `bin` folder of these packages, installing them the first time."""
    digest = hashlib.sha256(" ".join(packages).encode()).hexdigest()[:8]
    name = packages[0].split()[0]
    prefix = cache_dir() / "programs" / f"{name}-{digest}"
    fill_once(prefix, f"{name} from conda-forge", __name__, *packages)
    return prefix / "bin"


async def _install(prefix: Path, *packages: str) -> None:
    import rattler

    downloads = cache_dir() / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "repodata"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)


if __name__ == "__main__":
    run_as_filler(lambda *arguments: asyncio.run(_install(*arguments)))
