import pytest

from tests.support.chat import ChatClient


@pytest.fixture
async def client(stack):
    """A new owner."""
    async with ChatClient(stack.url) as client:
        yield client
