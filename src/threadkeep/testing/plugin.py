"""pytest fixtures. Enable them with `pytest_plugins = ["threadkeep.testing.plugin"]`."""

from collections.abc import Callable, Iterator

import pytest

from threadkeep.testing.harness import Harness
from threadkeep.testing.stack import Stack


@pytest.fixture(scope="session")
def threadkeep_harness() -> Iterator[Harness]:
    with Harness() as harness:
        yield harness


@pytest.fixture(scope="session")
def threadkeep_stack(threadkeep_harness: Harness) -> Iterator[Stack]:
    """The whole product with a scripted model, shared by the session."""
    with threadkeep_harness.stack() as stack:
        yield stack


@pytest.fixture
def make_threadkeep_stack(threadkeep_harness: Harness) -> Iterator[Callable[..., Stack]]:
    with threadkeep_harness.stack_maker() as make:
        yield make


@pytest.fixture(autouse=True)
def _restore_threadkeep_stacks(threadkeep_harness: Harness) -> Iterator[None]:
    """Whatever one test stopped, killed or froze is running again for the next."""
    yield
    threadkeep_harness.restore()
