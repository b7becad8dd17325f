import asyncpg
import pytest

from threadkeep.common.database import is_outage


async def test_a_closed_connection_is_an_outage_and_a_bad_argument_is_not(postgres_url):
    connection = await asyncpg.connect(postgres_url)
    with pytest.raises(asyncpg.DataError) as bad_argument:
        await connection.fetchval("SELECT $1::int", "one")
    await connection.close()
    with pytest.raises(asyncpg.InterfaceError) as closed:
        await connection.fetchval("SELECT 1")
    assert is_outage(closed.value)
    assert not is_outage(bad_argument.value)
