"""Between the Registry's conversations and the API's."""

from datetime import UTC

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.schemas import Conversation
from threadkeep.gateway.messages import Storage
from threadkeep.protos.registry.v1 import registry_pb2 as pb


def from_registry(gateway: Gateway, row: pb.Conversation) -> Conversation:
    """Without History, every conversation lives on a device."""
    return Conversation(
        id=row.id,
        title=row.title,
        storage="synced" if row.storage == pb.STORAGE_SYNCED and gateway.history else "device",
        pinned=row.pinned,
        created_at=row.created_at.ToDatetime(UTC),
        last_active_at=row.last_active_at.ToDatetime(UTC),
    )


def registry_storage(gateway: Gateway, storage: Storage | None) -> "pb.Storage.ValueType":
    return pb.STORAGE_SYNCED if storage != "device" and gateway.history else pb.STORAGE_DEVICE
