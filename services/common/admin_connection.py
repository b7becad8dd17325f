"""One connection for a command, such as a migration."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import asyncpg

from threadkeep.common.database import Connection

CONNECT_SECONDS = 10


@asynccontextmanager
async def admin_connection(url: str) -> AsyncIterator[Connection]:
    """It names no statement, so it works behind a pooler too."""
    connection = await asyncpg.connect(url, timeout=CONNECT_SECONDS, statement_cache_size=0)
    try:
        yield connection
    finally:
        await connection.close()
