"""Loopback addresses for the processes of a stack."""

import errno
import json
import secrets
import socket
from contextlib import closing
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPConnection
from typing import Any, Self

import psutil

LOOPBACK = "127.0.0.1"

# Below the range that the kernel gives to outgoing connections, so that none of those can take
# the port of a child while it restarts.
_INTERNAL_PORTS = range(15_000, 30_000)
_claims: list[socket.socket] = []


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> Self:
        host, _, port = text.rpartition(":")
        return cls(host.strip("[]"), int(port))

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @property
    def is_wildcard(self) -> bool:
        return self.host in ("0.0.0.0", "::")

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


def network_url(address: Address) -> str | None:
    """Where other devices would find a server that listens on every interface."""
    up = [name for name, interface in psutil.net_if_stats().items() if interface.isup]
    hosts = (
        entry.address
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if name in up and entry.family == socket.AF_INET and not entry.address.startswith("127.")
    )
    host = next(hosts, None)
    return f"http://{host}:{address.port}" if host and address.is_wildcard else None


def free_address() -> Address:
    """An address that no other stack on this machine will choose while this process lives.

    Holding the UDP port of the same number claims it, and leaves the TCP port for the server.
    """
    while True:
        address = Address(LOOPBACK, secrets.choice(_INTERNAL_PORTS))
        claim = socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind((address.host, address.port))
            address.check_free()
        except OSError as error:
            claim.close()
            if error.errno != errno.EADDRINUSE:
                raise
        else:
            _claims.append(claim)
            return address
