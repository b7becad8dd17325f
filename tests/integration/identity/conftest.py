import itertools

import pytest

from tests.support.chat import ChatClient
from tests.support.oidc import running_provider

ACCESS_CODE = "open sesame"
READ_ONLY_TOKEN = "only-reads"

_visitor_numbers = itertools.count(1)


@pytest.fixture
async def client(stack):
    async with ChatClient(stack.url) as client:
        yield client


@pytest.fixture
async def other(stack):
    async with ChatClient(stack.url) as client:
        yield client


@pytest.fixture
async def browser_for():
    """Makes a client of that URL that has not yet asked for anything."""
    clients = []

    def make(url, cookies=None):
        clients.append(ChatClient(url, cookies))
        return clients[-1]

    yield make
    for client in clients:
        await client.http.aclose()


@pytest.fixture(scope="package")
def provider(tmp_path_factory):
    with running_provider(tmp_path_factory.mktemp("oidc")) as provider:
        yield provider


@pytest.fixture(scope="package")
def team(harness, provider):
    """A server that requires a sign-in."""
    with harness.stack(env=provider.env) as stack:
        yield stack


@pytest.fixture(scope="package")
def guarded(harness):
    """Two replicas behind a proxy and an access code, with low limits."""
    env = {
        "THREADKEEP_ACCESS_CODE": ACCESS_CODE,
        "THREADKEEP_ALLOWED_HOSTS": "chat.example",
        "THREADKEEP_NETWORK_URL": "http://chat.example:8440",
        "THREADKEEP_TRUSTED_PROXIES": "127.0.0.1",
        "THREADKEEP_READ_ONLY_TOKENS": READ_ONLY_TOKEN,
        "THREADKEEP_MAX_CONCURRENT_RUNS": "2",
        "THREADKEEP_MAX_OPEN_STREAMS": "3",
        "THREADKEEP_MAX_REQUESTS_PER_MINUTE": "300",
        "THREADKEEP_MAX_CODE_ATTEMPTS_PER_MINUTE": "5",
        "THREADKEEP_MAX_UNKNOWN_CREDENTIALS_PER_MINUTE": "20",
    }
    with harness.stack(env=env, gateways=2) as stack:
        yield stack


@pytest.fixture
def visitor(guarded, browser_for):
    """Someone new to the guarded server, whom the proxy reports under an address of their own."""
    client = browser_for(guarded.url)
    client.http.headers["X-Forwarded-For"] = f"192.0.2.{next(_visitor_numbers)}"
    return client


@pytest.fixture
async def member(visitor):
    await visitor.http.post("/api/auth/access", json={"code": ACCESS_CODE})
    return visitor
