"""Calls to the services: the token, the deadline, and the one mapping of failures to HTTP."""

from collections.abc import Awaitable, Callable
from typing import Any

import grpc
import structlog
from google.protobuf.descriptor import ServiceDescriptor

from threadkeep.common import errors as service_errors
from threadkeep.common.channels import open_channel
from threadkeep.common.telemetry import Operation, outgoing_headers
from threadkeep.gateway import errors
from threadkeep.gateway.settings import GatewaySettings

log = structlog.get_logger()

_REFUSALS: dict[grpc.StatusCode, type[errors.ApiError]] = {
    grpc.StatusCode.INVALID_ARGUMENT: errors.InvalidRequest,
    grpc.StatusCode.NOT_FOUND: errors.NotFound,
    grpc.StatusCode.ABORTED: errors.Conflict,
    grpc.StatusCode.ALREADY_EXISTS: errors.Conflict,
    grpc.StatusCode.FAILED_PRECONDITION: errors.Conflict,
    grpc.StatusCode.RESOURCE_EXHAUSTED: errors.TooLarge,
}


class Backend:
    """Stands in for the channel of a generated stub, which is cheaper than an interceptor."""

    def __init__(
        self,
        target: str,
        service: ServiceDescriptor,
        unavailable: type[errors.Unavailable],
        settings: GatewaySettings,
    ) -> None:
        self._channel = open_channel(target, service, settings)
        self._unavailable = unavailable
        self._timeout = settings.rpc_timeout_seconds
        self._authorization = f"Bearer {settings.service_token.get_secret_value()}"
        # Connect now, so that the first request does not have to.
        self.is_connected()

    def is_connected(self) -> bool:
        return self._channel.get_state(try_to_connect=True) == grpc.ChannelConnectivity.READY

    async def close(self) -> None:
        await self._channel.close(None)

    def unary_unary(self, path: str, **codecs: Any) -> Callable[..., Awaitable[Any]]:
        send = self._channel.unary_unary(path, **codecs)
        name = path.rpartition(".")[2]

        async def call(request: Any, *, timeout: float = self._timeout) -> Any:  # noqa: ASYNC109
            with Operation("grpc_client", name) as operation:
                headers = (("authorization", self._authorization), *outgoing_headers().items())
                try:
                    return await send(request, timeout=timeout, metadata=headers)
                except grpc.aio.AioRpcError as failure:
                    operation.outcome = failure.code().name
                    raise self._translate(failure, name, request) from None

        return call

    def _translate(self, failure: grpc.aio.AioRpcError, name: str, request: Any) -> errors.ApiError:
        reason = service_errors.reason_of(failure)
        if reason == service_errors.ConversationDeleted.reason:
            subject = getattr(request, "lease", request)
            return errors.ConversationDeleted(subject.owner_id, subject.conversation_id)
        if reason == service_errors.ConversationNotFound.reason:
            return errors.ConversationNotFound(reason=reason)
        if reason and failure.code() in _REFUSALS:
            return _REFUSALS[failure.code()](failure.details(), reason=reason)
        log.warning("service unavailable", method=name, code=failure.code().name, reason=reason)
        return self._unavailable(reason=reason)
