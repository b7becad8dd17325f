from collections.abc import Iterator
from contextlib import contextmanager

import asyncpg

from threadkeep.local.address import server_of
from threadkeep.local.errors import LaunchError


@contextmanager
def explaining_database_errors(url: str) -> Iterator[None]:
    """Names the server and the cause, and keeps the URL's password off the screen."""
    try:
        yield
    except (OSError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
        cause = str(error) or "no answer"
        raise LaunchError(f"PostgreSQL at {server_of(url)}: {cause}") from None
    except ValueError:
        raise LaunchError(
            "A database URL looks like postgresql://USER:PASSWORD@HOST/NAME"
        ) from None
