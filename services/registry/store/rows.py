"""The columns that several queries select, and the messages made from them."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from threadkeep.protos.registry.v1 import registry_pb2 as pb

Row = Sequence[Any]

# Each expects its table under the alias of its first letter; credentials are `k`.
CONVERSATION = """ROW(
    c.id::text, c.title, c.synced, c.converted_at, c.pinned, c.created_at, c.last_active_at
)"""
OWNER = "ROW(o.id::text, o.account_key IS NOT NULL, o.email, o.custom_instructions, o.created_at)"
CREDENTIAL = "ROW(k.id::text, k.kind, k.name, k.created_at, k.last_used_at, k.expires_at)"

KIND_NAMES = {
    pb.CREDENTIAL_KIND_DEVICE: "device",
    pb.CREDENTIAL_KIND_API_TOKEN: "api_token",
    pb.CREDENTIAL_KIND_RECOVERY_KEY: "recovery_key",
    pb.CREDENTIAL_KIND_LINK_CODE: "link_code",
}
_KINDS = {name: kind for kind, name in KIND_NAMES.items()}


def moving_into(owner_id: str) -> str:
    """Selects the merged owners whose move into the SQL expression `owner_id` is pending."""
    return f"""ARRAY(
        SELECT m.id::text FROM registry.owners m WHERE m.merged_into = {owner_id} AND m.move_pending
    )"""


def _stamp(time: datetime) -> Any:
    """Protobuf converts a datetime slowly. It takes a dict too, though its stubs omit that."""
    return {"seconds": int(time.timestamp()), "nanos": time.microsecond * 1000}


def conversation_fields(row: Row) -> Any:
    """A list is built from these, since protobuf would copy each finished message into it."""
    conversation_id, title, synced, converted_at, pinned, created_at, last_active_at = row
    return {
        "id": conversation_id,
        "title": title,
        "storage": pb.STORAGE_SYNCED if synced else pb.STORAGE_DEVICE,
        "converted_at": converted_at,
        "pinned": pinned,
        "created_at": _stamp(created_at),
        "last_active_at": _stamp(last_active_at),
    }


def conversation(row: Row) -> pb.Conversation:
    return pb.Conversation(**conversation_fields(row))


def owner(row: Row) -> pb.Owner:
    owner_id, signed_in, email, instructions, created_at = row
    return pb.Owner(
        id=owner_id,
        signed_in=signed_in,
        email=email,
        custom_instructions=instructions.decode(),
        created_at=created_at,
    )


def credential(row: Row) -> pb.Credential:
    credential_id, kind, name, created_at, last_used_at, expires_at = row
    return pb.Credential(
        id=credential_id,
        kind=_KINDS[kind],
        name=name,
        created_at=created_at,
        last_used_at=last_used_at,
        expires_at=expires_at,
    )
