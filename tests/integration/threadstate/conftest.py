import pytest

from tests.support.threadstate import Thread, settings_for
from threadkeep.client import Client


@pytest.fixture(scope="package")
def service(harness):
    """ThreadState alone, so that no gateway's sweep acts on these tests' tombstones."""
    with harness.stack(backends=["threadstate"], gateways=0) as stack:
        yield stack


@pytest.fixture(scope="package")
def client(service):
    with Client(settings_for(service)) as client:
        yield client


@pytest.fixture
def thread(client):
    return Thread(client)
