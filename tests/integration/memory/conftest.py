import pytest

from tests.integration.memory.recorded import CONTEXT_TOKENS, RecordedChat
from tests.support.chat import ChatClient


@pytest.fixture(scope="package")
def small_stack(harness):
    """With a small context, a few turns are enough to need a summary."""
    with harness.stack(env={"THREADKEEP_MODEL_CONTEXT_TOKENS": str(CONTEXT_TOKENS)}) as stack:
        yield stack


@pytest.fixture
async def client(small_stack):
    async with ChatClient(small_stack.url) as client:
        yield client


@pytest.fixture
def new_chat(client, model):
    return lambda *args, **options: RecordedChat(client, model, *args, **options)
