"""Looks through everything that a stack has stored for a piece of text."""

from contextlib import asynccontextmanager
from uuid import uuid4

import asyncpg
from redis.asyncio import Redis

from tests.support.waiting import eventually

_COLUMNS = """
SELECT table_schema, format('%I.%I', table_schema, table_name), quote_ident(column_name), data_type
FROM information_schema.columns WHERE table_schema IN ('registry', 'threadstate', 'history')
"""


def unique_word():
    """One lower-case word, so that it looks the same in a search index."""
    return f"word{uuid4().hex[:16]}"


@asynccontextmanager
async def database(stack):
    connection = await asyncpg.connect(stack.database_url(), statement_cache_size=0)
    try:
        yield connection
    finally:
        await connection.close()


async def schemas_holding(stack, text):
    async with database(stack) as connection:
        searches = [
            f"SELECT '{schema}' WHERE EXISTS (SELECT FROM {table} WHERE position($1 IN "
            + (column if kind == "bytea" else f"convert_to({column}::text, 'UTF8')")
            + ") > 0)"
            for schema, table, column, kind in await connection.fetch(_COLUMNS)
        ]
        return {row[0] for row in await connection.fetch(" UNION ".join(searches), text.encode())}


async def redis_holds(stack, text):
    async with Redis.from_url(stack.redis_url) as redis:
        readers = {
            b"none": redis.exists,
            b"string": redis.get,
            b"stream": redis.xrange,
            b"set": redis.smembers,
            b"hash": redis.hgetall,
        }
        async for key in redis.scan_iter(count=1000):
            if text in repr((key, await readers[await redis.type(key)](key))):
                return True
    return False


async def places_holding(stack, text):
    """The names of the schemas that hold it, and "redis"."""
    in_redis = {"redis"} if await redis_holds(stack, text) else set()
    return await schemas_holding(stack, text) | in_redis


async def wait_until_erased(stack, text):
    async def is_erased():
        return not await places_holding(stack, text)

    await eventually(is_erased)
