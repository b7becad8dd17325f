"""Short names for the fixtures of `threadkeep.testing`, which other projects use too."""

import pytest

pytest_plugins = ["threadkeep.testing.plugin"]


@pytest.fixture(scope="session")
def harness(threadkeep_harness):
    return threadkeep_harness


@pytest.fixture(scope="session")
def stack(threadkeep_stack):
    return threadkeep_stack


@pytest.fixture(scope="session")
def model(harness):
    return harness.model


@pytest.fixture
def make_stack(make_threadkeep_stack):
    return make_threadkeep_stack


@pytest.fixture(scope="module")
def make_module_stack(harness):
    with harness.stack_maker() as make:
        yield make


@pytest.fixture(scope="session")
def make_database(harness):
    """Returns the URL of a new, migrated database for one service, with that service's role."""
    return lambda service: harness.database(service).service_urls[service]


@pytest.fixture
def postgres_url(harness):
    """The administrator's URL of a new, empty database."""
    return harness.database().admin_url


@pytest.fixture(scope="session")
def redis_url(harness):
    with harness.redis() as url:
        yield url
