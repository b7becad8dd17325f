"""`threadkeep create-roles` and `migrate`, as the owner of a managed database would run them."""

import json
from urllib.parse import urlsplit

import asyncpg
import pytest

from tests.support.chat import ChatClient
from tests.support.up import threadkeep
from threadkeep.common.names import BACKENDS
from threadkeep.testing.databases import Database
from threadkeep.testing.harness import Harness


async def execute(url, statement):
    connection = await asyncpg.connect(url)
    try:
        return await connection.execute(statement)
    finally:
        await connection.close()


@pytest.fixture
async def managed_url():
    """An administrator who is no superuser, on a server that has none of our roles yet."""
    with Harness() as own_server:
        superuser = own_server.database().admin_url
        await execute(superuser, "CREATE ROLE operator LOGIN CREATEROLE PASSWORD 'operator'")
        await execute(superuser, "CREATE DATABASE managed OWNER operator")
        yield f"postgresql://operator:operator@{own_server.postgres.address}/managed"


async def test_each_service_gets_a_role_that_sees_only_its_own_schema(managed_url):
    admin = {"THREADKEEP_ADMIN_DATABASE_URL": managed_url}
    awkward = {"THREADKEEP_HISTORY_PASSWORD": "it's %s @/:"}

    created = threadkeep("create-roles", "--output=secrets", env=admin | awkward)

    secrets = {s["metadata"]["name"]: s["stringData"] for s in json.loads(created.stdout)["items"]}
    registry, history = (
        secrets[f"threadkeep-{n}-database"]["url"] for n in ("registry", "history")
    )
    migrated = threadkeep("migrate", "history", env={"THREADKEEP_DATABASE_URL": history})
    assert "Applied 0001" in migrated.stdout
    with pytest.raises(asyncpg.InsufficientPrivilegeError):
        await execute(registry, "SELECT FROM history.migrations")

    assert "--rotate" in threadkeep("create-roles", env=admin).stderr
    await execute(registry, "SELECT")
    assert threadkeep("create-roles", "registry", "--rotate", env=admin).returncode == 0
    with pytest.raises(asyncpg.InvalidPasswordError):
        await execute(registry, "SELECT")


async def test_each_service_works_on_a_database_of_its_own(harness, make_stack):
    urls = {name: harness.database(name).service_urls[name] for name in BACKENDS}
    assert len({urlsplit(url).path for url in urls.values()}) == len(BACKENDS)
    stack = make_stack(database=Database(admin_url="", service_urls=urls))

    async with ChatClient(stack.url) as client:
        chat = client.chat()
        await chat.say("Hello")
        assert "Hello" in (await chat.thread()).text
        assert (await chat.delete()).json()["conversations"] == []
