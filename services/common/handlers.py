"""Wraps each RPC with validation, telemetry and the translation of errors."""

from collections.abc import Awaitable, Callable
from typing import Any, NoReturn, TypeAlias

import grpc
import protovalidate
import structlog
from google.protobuf.descriptor import MethodDescriptor, ServiceDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from threadkeep.common.database import is_outage
from threadkeep.common.errors import DatabaseUnavailable, InvalidArgument, ServiceError
from threadkeep.common.logs import REQUEST_ID_HEADER, request_id
from threadkeep.common.telemetry import Operation

Context: TypeAlias = "grpc.aio.ServicerContext[Any, Any]"

log = structlog.get_logger()


async def abort(context: Context, error: ServiceError) -> NoReturn:
    status = error.to_status()
    await context.abort(status.code, status.details, status.trailing_metadata)


def _validate(request: Message) -> None:
    for violation in protovalidate.collect_violations(request, fail_fast=True):
        path = violation.proto.field
        field = ".".join(element.field_name for element in path.elements) if path else "request"
        raise InvalidArgument(f"{field}: {violation.proto.message}")


def _translate(error: Exception, method: str) -> ServiceError:
    if isinstance(error, ServiceError):
        return error
    if is_outage(error):
        log.warning("database unavailable", method=method, cause=type(error).__name__)
        return DatabaseUnavailable()
    log.error("call failed", method=method, exc_info=error)
    return ServiceError()


def _handler(
    method: MethodDescriptor, implementation: Callable[[Any, Context], Awaitable[Message]]
) -> "grpc.RpcMethodHandler[Any, Any]":
    name = method.name

    async def handle(request: Message, context: Context) -> Message:
        headers: dict[str, Any] = dict(context.invocation_metadata() or ())
        request_id.set(headers.get(REQUEST_ID_HEADER, ""))
        with Operation("grpc_server", name, headers) as operation:
            try:
                _validate(request)
                return await implementation(request, context)
            except Exception as cause:
                error = _translate(cause, name)
                operation.outcome = error.reason
        return await abort(context, error)

    return grpc.unary_unary_rpc_method_handler(
        handle,
        request_deserializer=GetMessageClass(method.input_type).FromString,
        response_serializer=GetMessageClass(method.output_type).SerializeToString,
    )


def service_handler(service: ServiceDescriptor, servicer: object) -> grpc.GenericRpcHandler:
    """Every method is unary; large results come in pages."""
    handlers = {
        method.name: _handler(method, getattr(servicer, method.name)) for method in service.methods
    }
    return grpc.method_handlers_generic_handler(service.full_name, handlers)
