"""Between the Registry's conversations and the API's."""

from datetime import UTC

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.schemas import Conversation
from threadkeep.gateway.messages import Storage
from threadkeep.protos.registry.v1 import registry_pb2 as pb


def fields_of(gateway: Gateway, row: pb.Conversation) -> dict[str, object]:
    """A list is validated from these in one call, which is cheaper than a model at a time."""
    created, active = row.created_at, row.last_active_at
    return {
        "id": row.id,
        "title": row.title,
        # Without History, every conversation lives on a device.
        "storage": "synced" if row.storage == pb.STORAGE_SYNCED and gateway.history else "device",
        "convertedAt": row.converted_at.ToDatetime(UTC) if row.HasField("converted_at") else None,
        "pinned": row.pinned,
        "createdAt": created.seconds + created.nanos / 1e9,
        "lastActiveAt": active.seconds + active.nanos / 1e9,
    }


def from_registry(gateway: Gateway, row: pb.Conversation) -> Conversation:
    return Conversation.model_validate(fields_of(gateway, row))


def registry_storage(gateway: Gateway, storage: Storage | None) -> "pb.Storage.ValueType":
    return pb.STORAGE_SYNCED if storage != "device" and gateway.history else pb.STORAGE_DEVICE
