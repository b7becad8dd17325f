"""Stand-ins for a generated stub's channel, which add the token and a deadline to every call."""

from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import grpc
from google.protobuf.descriptor import ServiceDescriptor

from threadkeep.client.errors import CallError
from threadkeep.client.settings import ClientSettings
from threadkeep.common.channels import channel_credentials, channel_options, open_channel
from threadkeep.common.errors import reason_of


def _with_defaults(send: Callable[..., Any], settings: ClientSettings) -> Callable[..., Any]:
    token = ("authorization", f"Bearer {settings.service_token.get_secret_value()}")

    def call(request: Any, *, metadata: Iterable[tuple[str, str]] = (), **options: Any) -> Any:
        options.setdefault("timeout", settings.client_timeout_seconds)
        return send(request, metadata=(token, *metadata), **options)

    return call


@contextmanager
def _as_call_error() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as failure:
        reason = reason_of(failure) or failure.code().name
        raise CallError(reason, failure.details() or "") from failure


class SyncChannel:
    def __init__(self, target: str, service: ServiceDescriptor, settings: ClientSettings) -> None:
        self._settings = settings
        options = channel_options(service)
        credentials = channel_credentials(settings)
        self.channel = (
            grpc.secure_channel(target, credentials, options)
            if credentials
            else grpc.insecure_channel(target, options)
        )

    def unary_unary(self, path: str, **codecs: Any) -> Callable[..., Any]:
        send = _with_defaults(self.channel.unary_unary(path, **codecs), self._settings)
        return _as_call_error()(send)


class AsyncChannel:
    def __init__(self, target: str, service: ServiceDescriptor, settings: ClientSettings) -> None:
        self._settings = settings
        self.channel = open_channel(target, service, settings)

    def unary_unary(self, path: str, **codecs: Any) -> Callable[..., Awaitable[Any]]:
        send = _with_defaults(self.channel.unary_unary(path, **codecs), self._settings)

        async def call(request: Any, **options: Any) -> Any:
            with _as_call_error():
                return await send(request, **options)

        return call
