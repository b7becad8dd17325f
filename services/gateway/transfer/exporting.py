"""Streams the export file of schemas.py, holding a few conversations in memory at a time."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

import msgspec

from threadkeep.gateway.attachments.files import load_file
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.convert import from_registry
from threadkeep.gateway.conversations.schemas import Conversation
from threadkeep.gateway.errors import Conflict, ConversationNotFound
from threadkeep.gateway.memory.prompt import role_of
from threadkeep.gateway.memory.thread import Thread
from threadkeep.gateway.sync.storage import finish_if_sealed
from threadkeep.gateway.sync.stored import history_of, json_of
from threadkeep.gateway.transfer.schemas import FORMAT, VERSION
from threadkeep.protos.history.v1 import history_pb2
from threadkeep.protos.registry.v1 import registry_pb2
from threadkeep.protos.threadstate.v1 import threadstate_pb2

LIST_PAGE_SIZE = 1000
READ_AT_ONCE = 8
REMEMBERED_MESSAGES = 200


class _FileName(msgspec.Struct):
    id: str


class _WithFiles(msgspec.Struct):
    attachments: list[_FileName] = []


_files_decoder = msgspec.json.Decoder(_WithFiles)


async def all_conversations(gateway: Gateway, owner_id: str) -> list[Conversation]:
    request = registry_pb2.ListConversationsRequest(owner_id=owner_id, page_size=LIST_PAGE_SIZE)
    conversations: list[Conversation] = []
    while True:
        page = await gateway.registry.ListConversations(request)
        conversations += (from_registry(gateway, row) for row in page.conversations)
        if not page.next_page_token:
            return conversations
        request.page_token = page.next_page_token


class Exporter:
    def __init__(self, gateway: Gateway, owner_id: str) -> None:
        self._gateway = gateway
        self._owner_id = owner_id
        # Conversation and attachment ids.
        self._files: set[tuple[str, str]] = set()

    async def chunks(
        self, conversations: Sequence[Conversation], custom_instructions: str
    ) -> AsyncIterator[bytes]:
        """The first chunk holds a conversation, so an outage shows before anything is sent."""
        head = {"format": FORMAT, "version": VERSION, "customInstructions": custom_instructions}
        pending = msgspec.json.encode(head)[:-1]
        arrays = ((b"conversations", self._conversations(conversations)), (b"files", self._bytes()))
        for name, items in arrays:
            pending += b',"%s":[' % name
            separator = b"\n"
            async for item in items:
                yield pending + separator + msgspec.json.encode(item)
                pending, separator = b"", b",\n"
            pending += b"]"
        yield pending + b"}\n"

    async def _conversations(self, conversations: Sequence[Conversation]) -> AsyncIterator[object]:
        for first in range(0, len(conversations), READ_AT_ONCE):
            group = conversations[first : first + READ_AT_ONCE]
            for exported in await asyncio.gather(*map(self._conversation, group)):
                if exported:
                    yield exported

    async def _conversation(self, conversation: Conversation) -> dict[str, object] | None:
        """None if it has been deleted since it was listed."""
        try:
            return conversation.model_dump() | await self._contents(conversation)
        except ConversationNotFound:
            return None

    async def _bytes(self) -> AsyncIterator[object]:
        for conversation_id, file_id in sorted(self._files):
            with suppress(ConversationNotFound, Conflict):
                data = await load_file(self._gateway, self._owner_id, conversation_id, file_id)
                if data is not None:
                    yield {"conversationId": conversation_id, "id": file_id, "data": data}

    async def _contents(self, conversation: Conversation) -> dict[str, object]:
        thread = Thread(self._gateway, self._owner_id, conversation.id)
        if conversation.storage == "synced":
            try:
                transcript = await self._transcript(conversation.id)
                return _pins(await thread.read(None, threadstate_pb2.Window())) | transcript
            except Conflict as error:
                await finish_if_sealed(*thread, error)
        memory = await thread.read(None, threadstate_pb2.Window(max_messages=REMEMBERED_MESSAGES))
        return _pins(memory) | _remembered_text(conversation, memory.branch)

    async def _transcript(self, conversation_id: str) -> dict[str, object]:
        request = history_pb2.PullChangesRequest(
            owner_id=self._owner_id, conversation_id=conversation_id
        )
        latest: dict[str, history_pb2.Message] = {}
        while True:
            page = await history_of(self._gateway).PullChanges(request)
            latest.update((stored.id, stored) for stored in page.messages)
            request.since.CopyFrom(page.cursor)
            if not (page.has_more or page.reset):
                break
        live = sorted((m for m in latest.values() if m.origin), key=lambda m: m.position)
        for stored in live:
            # Who wrote it matters only to this install.
            stored.origin = history_pb2.ORIGIN_GATEWAY
            files = _files_decoder.decode(stored.content).attachments
            self._files.update((conversation_id, file.id) for file in files)
        return {
            "activeLeafId": page.active_leaf_id or (live[-1].id if live else None),
            "messages": [msgspec.Raw(json_of(stored)) for stored in live],
        }


def _pins(memory: threadstate_pb2.GetBranchResponse) -> dict[str, object]:
    pins = [pin.text for pin in memory.branch.pins]
    return {"pinnedDecisions": pins} if pins else {}


def _remembered_text(
    conversation: Conversation, branch: threadstate_pb2.Branch
) -> dict[str, object]:
    """Memory keeps no times, so each message gets the conversation's last."""
    held = [message for message in branch.messages if not message.withheld]
    ids = [None, *(message.id for message in held)]
    messages = [
        {
            "id": message.id,
            "parentId": parent_id,
            "role": role_of(message),
            "parts": [{"type": "text", "text": message.text}],
            "createdAt": conversation.last_active_at,
        }
        for parent_id, message in zip(ids, held, strict=False)
    ]
    return {"storage": "device", "partial": True, "activeLeafId": ids[-1], "messages": messages}
