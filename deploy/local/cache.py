"""Fills a folder of the cache once, even if several launchers ask or one is cut short."""

import fcntl
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from threadkeep.local.errors import LaunchError
from threadkeep.local.terminal import say


def fill_once(folder: Path, what: str, module: str, *arguments: str) -> None:
    """Runs `python -m MODULE FOLDER ARGUMENTS`, whose heavy libraries then leave with it."""
    mark = folder / ".installed"
    if mark.exists():
        return
    # Under root, PostgreSQL's user must be able to read the programs.
    previous_umask = os.umask(0o022)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / ".lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if mark.exists():
                return
            say(f"Downloading {what} (first use only)")
            command = [sys.executable, "-P", "-m", module, str(folder), *arguments]
            if subprocess.run(command, pass_fds=[lock.fileno()], check=False).returncode != 0:
                raise LaunchError(f"Could not download {what}.")
            mark.touch()
    finally:
        os.umask(previous_umask)


def run_as_filler(fill: Callable[..., None]) -> NoReturn:
    """The `__main__` of such a module."""
    status = 1
    try:
        fill(Path(sys.argv[1]), *sys.argv[2:])
        status = 0
    except Exception as error:  # from the network, the disk or the server: each is only reported
        say(str(error).strip().partition("\n")[0])
    finally:
        # The downloaders' native threads can crash an orderly exit.
        os._exit(status)
