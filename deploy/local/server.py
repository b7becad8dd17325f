"""What can be done to a server, whether it is a process or, in tests, a container."""

from collections.abc import Iterable
from typing import Protocol

from threadkeep.local.address import Address


class Server(Protocol):
    address: Address

    @property
    def running(self) -> bool: ...
    @property
    def pid(self) -> int | None: ...
    def spawn(self) -> None: ...
    def wait_until_ready(self) -> None: ...
    def ask_to_stop(self) -> None: ...
    def wait_until_stopped(self) -> None: ...
    def kill(self) -> None: ...
    def freeze(self) -> None: ...
    def thaw(self) -> None: ...
    def output(self) -> str: ...
    def close(self) -> None: ...


def start_together(servers: Iterable[Server]) -> None:
    starting = list(servers)
    for server in starting:
        server.spawn()
    for server in starting:
        server.wait_until_ready()


def stop_together(servers: Iterable[Server]) -> None:
    stopping = list(servers)
    for server in stopping:
        server.ask_to_stop()
    for server in stopping:
        server.wait_until_stopped()
