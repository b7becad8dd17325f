import pytest

from tests.support.sync import Replica


@pytest.fixture
async def laptop(client):
    return await Replica.create(client)


@pytest.fixture
def phone(laptop):
    return Replica(laptop.http, laptop.id)


@pytest.fixture
def chat(client, laptop):
    """The same conversation, for sends."""
    return client.chat(conversation_id=laptop.id)
