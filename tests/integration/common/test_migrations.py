import asyncio

import asyncpg

from threadkeep.common.migrations import migrate, migration_files


async def test_concurrent_runs_apply_each_file_once(postgres_url):
    runs = await asyncio.gather(*(migrate("registry", postgres_url) for _ in range(3)))
    assert sorted(runs) == [[], [], list(migration_files("registry"))]


async def test_a_rolled_back_release_accepts_a_newer_schema(postgres_url):
    await migrate("registry", postgres_url)
    connection = await asyncpg.connect(postgres_url)
    await connection.execute("INSERT INTO registry.migrations VALUES ('9999_future.sql')")
    await connection.close()
    assert await migrate("registry", postgres_url) == []
