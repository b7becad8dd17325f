"""A fresh database for each stack, on one shared PostgreSQL server."""

import asyncio
import secrets
from collections.abc import Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import urlsplit

import asyncpg

from threadkeep.common.migrations import migrate
from threadkeep.common.roles import create_roles

T = TypeVar("T")


@dataclass(frozen=True)
class Database:
    admin_url: str
    service_urls: dict[str, str]
    """For each service, a URL with that service's own role."""


def create_database(server_url: str, services: Iterable[str]) -> Database:
    """Every role gets the administrator's password: roles are shared by a server's databases."""
    return _run(_create(server_url, services))


def _run(work: Coroutine[Any, Any, T]) -> T:
    """On a thread, because the calling test may be inside an event loop."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, work).result()


async def _create(server_url: str, services: Iterable[str]) -> Database:
    name = f"test_{secrets.token_hex(6)}"
    admin = await asyncpg.connect(server_url)
    try:
        await admin.execute(f"CREATE DATABASE {name}")
    finally:
        await admin.close()
    server = urlsplit(server_url)
    admin_url = server._replace(path=name).geturl()
    urls = await create_roles(admin_url, dict.fromkeys(services, server.password or ""))
    for service, url in urls.items():
        await migrate(service, url)
    return Database(admin_url, urls)
