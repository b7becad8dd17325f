import os
import subprocess
import sys

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from tests.integration.common.calls import SERVICE, read, write
from threadkeep.protos.registry.v1 import registry_pb2, registry_pb2_grpc

SERVING = health_pb2.HealthCheckResponse.SERVING
NOT_SERVING = health_pb2.HealthCheckResponse.NOT_SERVING


@pytest.fixture(scope="module")
def registry(make_module_stack):
    tokens = {"THREADKEEP_EXTRA_SERVICE_TOKENS": "next", "THREADKEEP_READ_ONLY_TOKENS": "a, b"}
    return make_module_stack(backends=["registry"], gateways=0, env=tokens)


@pytest.fixture
def channel(registry):
    with grpc.insecure_channel(registry.target("registry")) as channel:
        yield channel


def test_the_old_and_the_new_token_both_work_during_a_rotation(registry, channel):
    assert write(channel, registry.token) == write(channel, "next") == "CONFLICT"  # No such owner.
    assert write(channel, "retired") == read(channel, "") == "TOKEN_INVALID"


def test_a_read_only_token_reads_and_cannot_write(channel):
    assert read(channel, "a") == read(channel, "b") == "OK"
    assert write(channel, "b") == "TOKEN_READ_ONLY"


def test_a_broken_rule_names_its_field(registry, channel):
    with pytest.raises(grpc.RpcError) as refusal:
        registry_pb2_grpc.RegistryServiceStub(channel).ListConversations(
            registry_pb2.ListConversationsRequest(owner_id="nobody"),
            metadata=[("authorization", f"Bearer {registry.token}")],
        )
    assert refusal.value.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert refusal.value.details().startswith("owner_id: ")


def test_a_lost_database_costs_readiness_but_not_liveness(registry, channel):
    health = health_pb2_grpc.HealthStub(channel)
    changes = health.Watch(health_pb2.HealthCheckRequest(service=SERVICE), timeout=90)
    readiness = (change.status for change in changes)
    assert SERVING in readiness

    registry.stop("postgres")
    assert NOT_SERVING in readiness
    assert health.Check(health_pb2.HealthCheckRequest()).status == SERVING
    assert read(channel, registry.token) == "DATABASE_UNAVAILABLE"

    registry.start("postgres")
    assert SERVING in readiness
    assert read(channel, registry.token) == "OK"


def test_a_service_without_a_token_refuses_to_start(registry):
    settings = {"THREADKEEP_DATABASE_URL": registry.database_url(), "THREADKEEP_SERVICE_TOKEN": ""}
    command = [sys.executable, "-m", "threadkeep", "serve", "registry"]
    ended = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True)
    assert ended.returncode == 1
    assert "THREADKEEP_SERVICE_TOKEN" in ended.stderr
    assert "Traceback" not in ended.stderr
