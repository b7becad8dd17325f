"""Loopback addresses for the processes of a stack."""

import json
import secrets
import socket
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any
from urllib.parse import urlsplit

LOOPBACK = "127.0.0.1"

# Below the range that the kernel gives to outgoing connections, so that none of those can take
# the port of a child while it restarts.
_INTERNAL_PORTS = range(15_000, 30_000)
_handed_out: set[int] = set()


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    def accepts_connections(self) -> bool:
        try:
            socket.create_connection((self.host, self.port), timeout=1).close()
        except OSError:
            return False
        return True

    def get_json(self, path: str, token: str | None = None) -> Any:
        """The answer to an HTTP GET, or None if there is no successful one. Uses no proxy."""
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        with closing(HTTPConnection(self.host, self.port, timeout=5)) as connection:
            try:
                connection.request("GET", path, headers=headers)
                reply = connection.getresponse()
            except OSError:
                return None
            return json.load(reply) if reply.status == HTTPStatus.OK else None

    def check_free(self) -> None:
        """Raises `OSError` unless a server could listen here."""
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        socket.create_server((self.host, self.port), family=family).close()


def free_address() -> Address:
    while True:
        address = Address(LOOPBACK, secrets.choice(_INTERNAL_PORTS))
        if address.port in _handed_out:
            continue
        try:
            address.check_free()
        except OSError:
            continue
        _handed_out.add(address.port)
        return address


def server_of(url: str) -> str:
    """The host and port of a URL, without its credentials."""
    return urlsplit(url).netloc.rpartition("@")[2]
