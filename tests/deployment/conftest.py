import pytest

from tests.deployment.engine import HOST
from threadkeep.testing.model import ScriptedModel


@pytest.fixture(scope="session")
def reachable_model():
    """A scripted model that containers on their own networks can call."""
    with ScriptedModel(host=HOST) as model:
        yield model
