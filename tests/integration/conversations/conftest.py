import pytest

from tests.support.chat import ChatClient


@pytest.fixture
async def client(stack):
    async with ChatClient(stack.url) as client:
        yield client
