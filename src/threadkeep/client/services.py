"""The three services as typed stubs, with the few operations that span several calls."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, Self, TypeVar

from google.protobuf.descriptor import FileDescriptor, ServiceDescriptor

from threadkeep.client.channels import AsyncChannel, SyncChannel
from threadkeep.client.errors import CallError
from threadkeep.client.paging import async_pages, pages
from threadkeep.client.settings import ClientSettings
from threadkeep.common.errors import ConversationDeleted
from threadkeep.protos.history.v1 import history_pb2, history_pb2_grpc
from threadkeep.protos.registry.v1 import registry_pb2, registry_pb2_grpc
from threadkeep.protos.threadstate.v1 import threadstate_pb2, threadstate_pb2_grpc

PAGE_SIZE = 200

Channel = TypeVar("Channel", SyncChannel, AsyncChannel)
RegistryStub = TypeVar("RegistryStub")
ThreadStateStub = TypeVar("ThreadStateStub")
HistoryStub = TypeVar("HistoryStub")


class _Stubs(Generic[Channel, RegistryStub, ThreadStateStub, HistoryStub]):
    """Connects to each service when it is first used."""

    _open: Callable[[str, ServiceDescriptor, ClientSettings], Channel]

    def __init__(self, settings: ClientSettings | None = None) -> None:
        self.settings = settings or ClientSettings()
        self._channels: list[Channel] = []

    @cached_property
    def registry(self) -> RegistryStub:
        stub: RegistryStub = self._stub(
            "registry", registry_pb2.DESCRIPTOR, registry_pb2_grpc.RegistryServiceStub
        )
        return stub

    @cached_property
    def threadstate(self) -> ThreadStateStub:
        stub: ThreadStateStub = self._stub(
            "threadstate", threadstate_pb2.DESCRIPTOR, threadstate_pb2_grpc.ThreadStateServiceStub
        )
        return stub

    @cached_property
    def history(self) -> HistoryStub:
        stub: HistoryStub = self._stub(
            "history", history_pb2.DESCRIPTOR, history_pb2_grpc.HistoryServiceStub
        )
        return stub

    def _stub(self, name: str, contract: FileDescriptor, kind: Any) -> Any:
        target = getattr(self.settings, f"{name}_target")
        if not target:
            raise CallError("NOT_CONFIGURED", f"THREADKEEP_{name.upper()}_TARGET is not set.")
        (service,) = contract.services_by_name.values()
        self._channels.append(self._open(target, service, self.settings))
        return kind(self._channels[-1])


class Client(
    _Stubs[
        SyncChannel,
        "registry_pb2_grpc.RegistryServiceStub",
        "threadstate_pb2_grpc.ThreadStateServiceStub",
        "history_pb2_grpc.HistoryServiceStub",
    ]
):
    _open = SyncChannel

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for opened in self._channels:
            opened.channel.close()

    def owners(self, email: str = "") -> Iterator[registry_pb2.Owner]:
        request = registry_pb2.ListOwnersRequest(email=email, page_size=PAGE_SIZE)
        for page in pages(self.registry.ListOwners, request):
            yield from page.owners

    def conversations(self, owner_id: str) -> Iterator[registry_pb2.Conversation]:
        request = registry_pb2.ListConversationsRequest(owner_id=owner_id, page_size=PAGE_SIZE)
        for page in pages(self.registry.ListConversations, request):
            yield from page.conversations

    def delete_conversation(self, owner_id: str, conversation_id: str) -> None:
        """Erase the model's memory and hide the conversation. A gateway's sweep does the rest."""
        names = {"owner_id": owner_id, "conversation_id": conversation_id}
        with _unless_deleted():
            self.registry.GetConversation(registry_pb2.GetConversationRequest(**names))
        self.threadstate.DeleteThread(threadstate_pb2.DeleteThreadRequest(**names))
        self.registry.DeleteConversation(registry_pb2.DeleteConversationRequest(**names))


class AsyncClient(
    _Stubs[
        AsyncChannel,
        "registry_pb2_grpc.RegistryServiceAsyncStub",
        "threadstate_pb2_grpc.ThreadStateServiceAsyncStub",
        "history_pb2_grpc.HistoryServiceAsyncStub",
    ]
):
    """`Client`, for asyncio."""

    _open = AsyncChannel

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        for opened in self._channels:
            await opened.channel.close(None)

    async def owners(self, email: str = "") -> AsyncIterator[registry_pb2.Owner]:
        request = registry_pb2.ListOwnersRequest(email=email, page_size=PAGE_SIZE)
        async for page in async_pages(self.registry.ListOwners, request):
            for owner in page.owners:
                yield owner

    async def conversations(self, owner_id: str) -> AsyncIterator[registry_pb2.Conversation]:
        request = registry_pb2.ListConversationsRequest(owner_id=owner_id, page_size=PAGE_SIZE)
        async for page in async_pages(self.registry.ListConversations, request):
            for conversation in page.conversations:
                yield conversation

    async def delete_conversation(self, owner_id: str, conversation_id: str) -> None:
        names = {"owner_id": owner_id, "conversation_id": conversation_id}
        with _unless_deleted():
            await self.registry.GetConversation(registry_pb2.GetConversationRequest(**names))
        await self.threadstate.DeleteThread(threadstate_pb2.DeleteThreadRequest(**names))
        await self.registry.DeleteConversation(registry_pb2.DeleteConversationRequest(**names))


@contextmanager
def _unless_deleted() -> Iterator[None]:
    """Only its owner is told that a conversation was deleted, so that passes the check too."""
    try:
        yield
    except CallError as error:
        if error.reason != ConversationDeleted.reason:
            raise
