import os
import sys
from pathlib import Path

import pytest

from tests.support.chat import ChatClient
from tests.support.owners import issue


@pytest.fixture
async def owner(stack):
    async with ChatClient(stack.url) as owner:
        owner.token = (await issue(owner, "tokens", name="A tool"))["token"]
        yield owner


@pytest.fixture
def tool_env(stack):
    """The environment of a shell in which `threadkeep env` was evaluated."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    return {"PATH": path, **stack.env}
