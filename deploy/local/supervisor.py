"""Keeps a data folder's processes running, and stops them in the reverse order of starting."""

import shutil
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

import psutil

from threadkeep.local.data_dir import Child, DataDir, RunState
from threadkeep.local.process import POLL_SECONDS, Process
from threadkeep.local.server import stop_together
from threadkeep.local.terminal import say

_WATCH_SECONDS = 0.2
# A child that keeps dying is tried again this often.
_RESTART_SECONDS = 2
_LEFTOVER_SECONDS = 5
_MAX_LOG_BYTES = 10_000_000


class Supervisor:
    def __init__(self, data: DataDir) -> None:
        self._data = data
        self._layers: list[tuple[Process, ...]] = []
        self._children: dict[str, Child] = {}
        self._exports: dict[str, str] = {}
        self._restarted_at: dict[str, float] = {}
        self._saved: RunState | None = None

    def spawn(self, *layer: Process) -> None:
        """Starts these without waiting. They will be stopped before any that came earlier."""
        self._layers.append(layer)
        for process in layer:
            self._spawn(process)
        self._save()

    def note_external(self, name: str, address: str) -> None:
        self._children[name] = Child(pid=None, address=address)

    def wait_until_ready(self) -> None:
        for process in self._processes:
            process.wait_until_ready()

    def publish(self, exports: dict[str, str]) -> None:
        """From now on `status` and `env` answer."""
        self._exports = exports
        self._save()

    def watch(self) -> NoReturn:
        while True:
            time.sleep(_WATCH_SECONDS)
            for process in self._processes:
                # A full disk must not take down what still runs. The next round tries again.
                with suppress(OSError):
                    self._restart_if_dead(process)
                    _rotate_log(process)
                    self._save()

    def stop(self) -> None:
        try:
            for layer in reversed(self._layers):
                stop_together(layer)
        finally:
            # Reached with children left only when a second Ctrl-C cuts the wait short.
            for process in self._processes:
                process.kill()
            self._data.clear_state()

    @property
    def _processes(self) -> list[Process]:
        return [process for layer in self._layers for process in layer]

    def _spawn(self, process: Process) -> None:
        process.spawn()
        pid = process.pid
        started_at = psutil.Process(pid).create_time() if pid else None
        self._children[process.name] = Child(pid, str(process.address), started_at)

    def _restart_if_dead(self, process: Process) -> None:
        now, last = time.monotonic(), self._restarted_at.get(process.name)
        if process.running or (last and now - last < _RESTART_SECONDS):
            return
        self._restarted_at[process.name] = now
        self._spawn(process)
        say(f"{process.name} stopped and was started again. Its log is {process.log}")

    def _save(self) -> None:
        state = RunState(dict(self._children), bool(self._exports), self._exports)
        if state != self._saved:
            self._data.save_state(state)
            self._saved = state


@contextmanager
def supervising(data: DataDir) -> Iterator[Supervisor]:
    """Takes the folder for this process alone."""
    with data.locked():
        if crashed := data.last_state():
            data.clear_state()
            _end_leftovers(crashed)
        supervisor = Supervisor(data)
        try:
            yield supervisor
        finally:
            supervisor.stop()


def _end_leftovers(crashed: RunState) -> None:
    """A killed launcher's children stop by themselves, but may still hold the database or port."""
    children = crashed.children.values()
    # Each of them takes SIGINT as a request to stop.
    for number in (signal.SIGINT, signal.SIGKILL):
        for process in filter(None, map(_still_running, children)):
            with suppress(psutil.NoSuchProcess):
                process.send_signal(number)
        deadline = time.monotonic() + _LEFTOVER_SECONDS
        while any(map(_still_running, children)) and time.monotonic() < deadline:
            time.sleep(POLL_SECONDS)


def _still_running(child: Child) -> psutil.Process | None:
    if child.pid is None:
        return None
    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(child.pid)
        if process.create_time() == child.started_at and process.status() != psutil.STATUS_ZOMBIE:
            return process
    return None


def _rotate_log(process: Process) -> None:
    if process.log.stat().st_size > _MAX_LOG_BYTES:
        shutil.copyfile(process.log, process.log.with_suffix(".old"))
        # The child appends, so it carries on at the new end.
        process.log.write_bytes(b"")
