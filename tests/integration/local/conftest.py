import pytest

from tests.support.up import Up


@pytest.fixture(scope="module")
def make_up(harness, tmp_path_factory):
    """pytest's folders are closed to other users, as root's home is."""

    def make(**settings):
        data_dir = tmp_path_factory.mktemp("up") / "data folder"
        return Up(data_dir, harness.gateway_defaults() | settings)

    return make
