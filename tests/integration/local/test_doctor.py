import json

import pytest

from tests.support.up import threadkeep
from threadkeep.local.address import free_address
from threadkeep.testing.model import ScriptedModel


@pytest.fixture
def problems(tmp_path):
    def run(settings):
        result = threadkeep("doctor", "--data-dir", tmp_path, env=settings)
        failures = [line for line in result.stdout.splitlines() if line.startswith("FAIL")]
        assert (result.returncode, result.stderr) == (bool(failures), "")
        return "\n".join(failures)

    return run


def test_a_sound_set_up_has_no_problem(problems, harness, stack):
    servers = {
        "THREADKEEP_DATABASE_URL": stack.database_url("registry"),
        "THREADKEEP_REDIS_URL": stack.redis_url,
    }

    assert problems(stack.env | harness.gateway_defaults() | servers) == ""


def test_each_mistake_is_named_and_no_secret_is_shown(problems, stack):
    nobody = free_address()
    with ScriptedModel(api_key="right") as model:
        found = problems(
            {
                "THREADKEEP_MODEL_BASE_URL": model.base_url,
                "THREADKEEP_MODEL": model.name,
                "THREADKEEP_MODEL_API_KEY": "secret-key",
                "THREADKEEP_DATABASE_URL": f"postgresql://me:secret-word@{stack.target('postgres')}",
                "THREADKEEP_REDIS_URL": f"redis://:secret-word@{nobody}",
                "THREADKEEP_SERVICE_TOKEN": "secret-token",
                "THREADKEEP_REGISTRY_TARGET": stack.target("registry"),
                "THREADKEEP_THREADSTATE_TARGET": stack.target("history"),
                "THREADKEEP_HISTORY_TARGET": str(nobody),
                "THREADKEEP_OIDC_ISSUER": f"http://{nobody}",
                "THREADKEEP_LOG_LEVEL": "loud",
                "THREADKEEP_ACESS_CODE": "secret-code",
            }
        )

    for expected in [
        "provider default: ",
        "key",
        "password authentication failed",
        "THREADKEEP_REDIS_URL: ",
        "refused THREADKEEP_SERVICE_TOKEN",
        "THREADKEEP_THREADSTATE_TARGET: Another service",
        "THREADKEEP_HISTORY_TARGET: Could not connect",
        "gave no OpenID configuration",
        "THREADKEEP_LOG_LEVEL: ",
        "Did you mean THREADKEEP_ACCESS_CODE?",
    ]:
        assert expected in found
    assert "secret-" not in found


def test_a_provider_that_was_added_in_the_page_is_checked(problems, tmp_path):
    saved = {"mine": {"baseUrl": f"http://{free_address()}/v1"}}
    (tmp_path / "providers.json").write_text(json.dumps(saved))

    assert "provider mine: " in problems({})


def test_a_database_without_migrations_and_a_broken_config_file(problems, postgres_url, tmp_path):
    config = tmp_path / "config.json"
    config.write_text('{"provider": {}}')

    found = problems({"THREADKEEP_DATABASE_URL": postgres_url, "THREADKEEP_CONFIG": str(config)})

    assert "threadkeep migrate" in found
    assert str(config) in found
