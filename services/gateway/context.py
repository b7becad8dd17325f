"""What every feature works with: the back ends, and the few objects that live with the process."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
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

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: Any) -> None: ...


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
