"""What every feature works with: the back ends, and the few objects that live with the process."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, FastAPI
from google.protobuf.descriptor import FileDescriptor
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import ConnectionError as RedisConnectionError
from starlette.requests import HTTPConnection

from threadkeep.gateway import errors
from threadkeep.gateway.backends import Backend
from threadkeep.gateway.bus import Bus
from threadkeep.gateway.settings import GatewaySettings
from threadkeep.gateway.tasks import Tasks
from threadkeep.protos.history.v1 import history_pb2, history_pb2_grpc
from threadkeep.protos.registry.v1 import registry_pb2, registry_pb2_grpc
from threadkeep.protos.threadstate.v1 import threadstate_pb2, threadstate_pb2_grpc

if TYPE_CHECKING:
    from threadkeep.gateway.auth.identity import IdentityCache
    from threadkeep.gateway.auth.oidc import Provider
    from threadkeep.gateway.config import OperatorConfig
    from threadkeep.gateway.conversations.settings import ConversationSettings
    from threadkeep.gateway.library.library import Library
    from threadkeep.gateway.limits.checks import Limits
    from threadkeep.gateway.memory.settings import MemorySettings
    from threadkeep.gateway.memory.summaries import Summariser
    from threadkeep.gateway.models.client import Models
    from threadkeep.gateway.runs.supervisor import Supervisor
    from threadkeep.gateway.security.settings import AccessSettings
    from threadkeep.gateway.tools.toolbox import Toolbox

REDIS_TIMEOUT_SECONDS = 2
REDIS_MAX_CONNECTIONS = 4096


@dataclass
class Gateway:
    settings: GatewaySettings
    registry: registry_pb2_grpc.RegistryServiceAsyncStub
    threadstate: threadstate_pb2_grpc.ThreadStateServiceAsyncStub
    history: history_pb2_grpc.HistoryServiceAsyncStub | None
    backends: dict[str, Backend]
    redis: Redis
    bus: Bus
    tasks: Tasks

    # Each feature's lifespan sets its own, before any request is served.
    limits: Limits = field(init=False)
    access: AccessSettings = field(init=False)
    identities: IdentityCache = field(init=False)
    sign_in_provider: Provider | None = field(init=False)
    config: OperatorConfig = field(init=False)
    models: Models = field(init=False)
    library: Library = field(init=False)
    toolbox: Toolbox = field(init=False)
    conversation_settings: ConversationSettings = field(init=False)
    memory_settings: MemorySettings = field(init=False)
    summariser: Summariser = field(init=False)
    runs: Supervisor = field(init=False)


def gateway_of(app: FastAPI) -> Gateway:
    gateway: Gateway = app.state.gateway
    return gateway


async def _current_gateway(connection: HTTPConnection) -> Gateway:
    return gateway_of(connection.app)


CurrentGateway = Annotated[Gateway, Depends(_current_gateway)]


def _open_redis(url: str) -> Redis:
    redis: Redis = Redis.from_url(
        url,
        socket_timeout=REDIS_TIMEOUT_SECONDS,
        socket_connect_timeout=REDIS_TIMEOUT_SECONDS,
        max_connections=REDIS_MAX_CONNECTIONS,
        # One immediate retry replaces a connection that died in the pool.
        retry=Retry(NoBackoff(), 1, (RedisConnectionError,)),
    )
    return redis


@asynccontextmanager
async def open_gateway(settings: GatewaySettings) -> AsyncIterator[Gateway]:
    async with AsyncExitStack() as stack:
        backends: dict[str, Backend] = {}

        def stub(
            kind: Any, target: str, contract: FileDescriptor, down: type[errors.Unavailable]
        ) -> Any:
            (service,) = contract.services_by_name.values()
            name = contract.package.split(".")[1]
            backend = backends[name] = Backend(target, service, down, settings)
            stack.push_async_callback(backend.close)
            return kind(backend)

        redis = await stack.enter_async_context(_open_redis(settings.redis_url.get_secret_value()))
        gateway = Gateway(
            settings=settings,
            registry=stub(
                registry_pb2_grpc.RegistryServiceStub,
                settings.registry_target,
                registry_pb2.DESCRIPTOR,
                errors.RegistryUnavailable,
            ),
            threadstate=stub(
                threadstate_pb2_grpc.ThreadStateServiceStub,
                settings.threadstate_target,
                threadstate_pb2.DESCRIPTOR,
                errors.ThreadStateUnavailable,
            ),
            history=stub(
                history_pb2_grpc.HistoryServiceStub,
                settings.history_target,
                history_pb2.DESCRIPTOR,
                errors.HistoryUnavailable,
            )
            if settings.history_target
            else None,
            backends=backends,
            redis=redis,
            bus=Bus(redis),
            tasks=Tasks(),
        )
        stack.push_async_callback(gateway.tasks.cancel_all)
        gateway.tasks.spawn(gateway.bus.run())
        await gateway.bus.first_attempt()
        yield gateway
