"""With an engine at hand, the database fixtures run in containers."""

import asyncpg
import pytest
import redis

from tests.support.chat import ChatClient
from threadkeep.testing.containers import PostgresContainer, RedisContainer


async def test_postgres_runs_in_a_container(harness, make_database):
    connection = await asyncpg.connect(make_database("registry"))
    migrations = await connection.fetchval("SELECT count(*) FROM registry.migrations")
    await connection.close()

    assert isinstance(harness.postgres, PostgresContainer)
    assert migrations > 0


def test_redis_runs_in_a_container_that_keeps_its_address_across_an_outage(stack):
    assert isinstance(stack.servers["redis"], RedisContainer)

    with redis.from_url(stack.redis_url) as client:
        stack.kill("redis")
        with pytest.raises(redis.ConnectionError):
            client.ping()
        stack.start("redis")
        assert client.ping()


async def test_a_stack_on_containers_chats(stack):
    async with ChatClient(stack.url) as client:
        reply = await client.chat().say("Hello")

    assert "Hello" in reply.text
