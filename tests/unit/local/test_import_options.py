import pytest

from tests.support.up import threadkeep
from threadkeep.local.address import free_address


@pytest.mark.parametrize(
    ("scheme", "token", "blamed"),
    [("http://", "tk_…", "--token"), ("http://", "tk_secret\r", "--token"), ("", "tk_a", "--url")],
)
def test_a_mistyped_option_is_named_and_the_token_is_not_shown(scheme, token, blamed):
    result = threadkeep("import", __file__, f"--url={scheme}{free_address()}", f"--token={token}")

    assert f"Invalid value for {blamed}" in result.stderr
    assert "tk_" not in result.stderr
