"""Speaks of a server without showing the password in its URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import urlsplit

import asyncpg
from click import ClickException


def server_of(url: str) -> str:
    return urlsplit(url).netloc.rpartition("@")[2]


@contextmanager
def explaining_database_errors(url: str) -> Iterator[None]:
    """For commands: ends with the server and the cause, and no traceback."""
    try:
        yield
    except ValueError:
        raise ClickException("A database URL is postgresql://USER:PASSWORD@HOST/NAME") from None
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(error) or "no answer"
        raise ClickException(f"PostgreSQL at {server_of(url)}: {cause}") from None
