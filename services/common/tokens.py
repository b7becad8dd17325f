"""The service token, demanded on every method but health."""

import hashlib
from collections.abc import Awaitable, Callable
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor

from threadkeep.common.channels import is_read_only
from threadkeep.common.errors import ReadOnlyToken, ServiceError, Unauthenticated
from threadkeep.common.handlers import Context, abort
from threadkeep.common.settings import ServiceSettings

_HEALTH = "/grpc.health.v1.Health/"


def _digest(header: str | bytes) -> bytes:
    """Comparing digests tells a caller nothing about a token through timing."""
    return hashlib.sha256(header.encode() if isinstance(header, str) else header).digest()


def _refuse(error: ServiceError) -> "grpc.RpcMethodHandler[Any, Any]":
    async def refuse(_requests: object, context: Context) -> None:
        await abort(context, error)

    return grpc.stream_stream_rpc_method_handler(refuse)


class TokenCheck(grpc.aio.ServerInterceptor):
    def __init__(self, service: ServiceDescriptor, settings: ServiceSettings) -> None:
        full_access = [settings.service_token.get_secret_value(), *settings.extra_service_tokens]
        self._writers = {_digest(f"Bearer {token}") for token in full_access}
        self._readers = {_digest(f"Bearer {token}") for token in settings.read_only_tokens}
        self._writing_methods = {
            f"/{service.full_name}/{method.name}"
            for method in service.methods
            if not is_read_only(method)
        }

    async def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], Awaitable[Any]],
        handler_call_details: grpc.HandlerCallDetails,
    ) -> Any:
        method = handler_call_details.method
        token = _digest(dict(handler_call_details.invocation_metadata).get("authorization", ""))
        if token not in self._writers and not method.startswith(_HEALTH):
            if token not in self._readers:
                return _refuse(Unauthenticated())
            if method in self._writing_methods:
                return _refuse(ReadOnlyToken())
        return await continuation(handler_call_details)
