"""The ownership check that comes before any use of a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.convert import from_registry, registry_storage
from threadkeep.gateway.conversations.deletion import delete_marked
from threadkeep.gateway.conversations.moves import move_into
from threadkeep.gateway.conversations.schemas import Conversation
from threadkeep.gateway.errors import (
    ConversationNotFound,
    HistoryUnavailable,
    InvalidRequest,
    NotFound,
)
from threadkeep.gateway.hints.publish import publish_hint
from threadkeep.gateway.messages import Storage
from threadkeep.protos.registry.v1 import registry_pb2 as pb

FIRST_TITLE_CHARACTERS = 60


@dataclass(frozen=True)
class Opened:
    conversation: Conversation
    custom_instructions: str


async def require_conversation(
    gateway: Gateway, owner_id: str, conversation_id: str
) -> Conversation:
    """Raises ConversationNotFound if it is unknown, deleted or someone else's."""
    found = await gateway.registry.GetConversation(
        pb.GetConversationRequest(owner_id=owner_id, conversation_id=conversation_id)
    )
    return await _after_moves(gateway, owner_id, found.conversation, found.moving_owner_ids)


async def open_conversation(
    gateway: Gateway,
    owner_id: str,
    conversation_id: str,
    *,
    text: str,
    storage: Storage | None,
    has_parent: bool,
) -> Opened:
    """Starts a send. `text` and `storage` matter only if this creates the conversation."""
    new_storage = registry_storage(gateway, storage)
    request = pb.OpenConversationRequest(
        owner_id=owner_id,
        conversation_id=conversation_id,
        title=_first_title(text),
        storage=new_storage,
        retain=gateway.conversation_settings.retain_conversations,
        # History would refuse the parent, and leave the new conversation empty.
        must_exist=has_parent and new_storage == pb.STORAGE_SYNCED,
    )
    try:
        opened = await gateway.registry.OpenConversation(request)
    except NotFound as error:
        if error.reason == "CONVERSATION_ID_UNUSED":
            raise InvalidRequest("message.parentId: unknown parent") from None
        raise
    publish_hint(gateway, owner_id, None)
    if opened.evicted:
        gateway.tasks.spawn(delete_marked(gateway, owner_id))
    return Opened(
        await _after_moves(gateway, owner_id, opened.conversation, opened.moving_owner_ids),
        opened.custom_instructions,
    )


def refuse_undone_conversion(conversation: Conversation, device_since: datetime | None) -> None:
    """Keeps device-only text out of History when a restored backup has made its chat synced."""
    if device_since is None or conversation.storage == "device":
        return
    if conversation.converted_at is None or conversation.converted_at < device_since:
        raise ConversationNotFound("The server was restored to before this chat was device-only.")


def _first_title(text: str) -> str:
    line = " ".join(text.lstrip()[: 4 * FIRST_TITLE_CHARACTERS].split())
    return line if len(line) <= FIRST_TITLE_CHARACTERS else f"{line[:FIRST_TITLE_CHARACTERS]}…"


async def _after_moves(
    gateway: Gateway, owner_id: str, row: pb.Conversation, moving_owner_ids: Sequence[str]
) -> Conversation:
    """Just after a link or sign-in, the other services may still know it under its old owner."""
    conversation = from_registry(gateway, row)
    try:
        await move_into(gateway, owner_id, moving_owner_ids)
    except HistoryUnavailable:
        if conversation.storage == "synced":
            raise
    return conversation
