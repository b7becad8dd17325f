"""Creates and changes conversations outside a send, and tells the owner's other devices."""

from datetime import UTC, datetime

from google.protobuf.timestamp_pb2 import Timestamp

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.convert import from_registry, registry_storage
from threadkeep.gateway.conversations.schemas import MAX_TITLE_CHARACTERS, Conversation
from threadkeep.gateway.hints.publish import publish_hint
from threadkeep.gateway.messages import Storage
from threadkeep.protos.registry.v1 import registry_pb2 as pb

_EPOCH = datetime.fromtimestamp(0, UTC)


def plausible_time(time: datetime | None) -> Timestamp | None:
    """A browser's clock or an export can say anything."""
    if time is None:
        return None
    stamp = Timestamp()
    stamp.FromDatetime(min(max(time, _EPOCH), datetime.now(UTC)))
    return stamp


async def create_conversation(
    gateway: Gateway,
    owner_id: str,
    conversation_id: str,
    *,
    title: str,
    storage: Storage,
    created_at: datetime | None = None,
    last_active_at: datetime | None = None,
    pinned: bool = False,
) -> tuple[Conversation, bool]:
    """Also returns whether it is new. One that exists is left as it is."""
    result = await gateway.registry.CreateConversation(
        pb.CreateConversationRequest(
            owner_id=owner_id,
            conversation_id=conversation_id,
            title=title[:MAX_TITLE_CHARACTERS],
            storage=registry_storage(gateway, storage),
            created_at=plausible_time(created_at),
            last_active_at=plausible_time(last_active_at),
            pinned=pinned,
        )
    )
    if result.created:
        publish_hint(gateway, owner_id, None)
    return from_registry(gateway, result.conversation), result.created


async def update_conversation(
    gateway: Gateway,
    owner_id: str,
    conversation_id: str,
    *,
    title: str | None = None,
    suggested_title: str | None = None,
    pinned: bool | None = None,
    storage: Storage | None = None,
) -> Conversation:
    """None leaves a field alone. A suggested title replaces only the one from the first send."""
    result = await gateway.registry.UpdateConversation(
        pb.UpdateConversationRequest(
            owner_id=owner_id,
            conversation_id=conversation_id,
            title=title,
            suggested_title=suggested_title and suggested_title[:MAX_TITLE_CHARACTERS],
            pinned=pinned,
            storage=registry_storage(gateway, storage) if storage else pb.STORAGE_UNSPECIFIED,
        )
    )
    publish_hint(gateway, owner_id, None)
    return from_registry(gateway, result.conversation)
