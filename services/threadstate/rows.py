"""Translates between the contract's messages and the store's rows.

Text comes back from the store as UTF-8 bytes, which protobuf takes for a string as they are.
"""

from datetime import UTC
from typing import Any

from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb

_ROLES = {"user": pb.ROLE_USER, "assistant": pb.ROLE_ASSISTANT}
_ROLE_NAMES = {role: name for name, role in _ROLES.items()}
_NO_BYTE_LIMIT = 2**31 - 1


def claim_state(name: str | None) -> pb.ClaimState.ValueType:
    return pb.ClaimState.Value(f"CLAIM_STATE_{(name or 'unspecified').upper()}")


def ending_name(ending: pb.Ending.ValueType) -> str:
    return pb.Ending.Name(ending).removeprefix("ENDING_").lower()


def lease_key(lease: pb.Lease) -> tuple[str, str, str, str]:
    return lease.owner_id, lease.conversation_id, lease.reply_id, lease.holder_id


def limits(window: pb.Window) -> tuple[int, int]:
    return window.max_messages, window.max_bytes or _NO_BYTE_LIMIT


def new_message(entry: pb.AppendMessagesRequest.Entry) -> tuple[object, ...]:
    message = entry.message
    return (
        message.id,
        _ROLE_NAMES[message.role],
        message.text.encode(),
        message.attached_text.encode(),
        list(message.image_ids),
        message.withheld,
        entry.send_time.ToDatetime(UTC) if entry.HasField("send_time") else None,
    )


def change(change: pb.Change) -> tuple[object, ...]:
    text = change.text.encode() if change.HasField("text") else None
    return change.id.encode() or None, change.message_id, text, change.attached_text.encode()


def fill_branch(branch: pb.Branch, row: Any) -> None:
    """Fills in place, because a branch is large and a constructor would copy it."""
    branch.revision = row["revision"]
    branch.has_gap = row["has_gap"]
    for id_, role, text, attached_text, image_ids, withheld in row["messages"] or ():
        message = branch.messages.add(id=id_, role=_ROLES[role], text=text)
        if attached_text or image_ids or withheld:
            message.attached_text = attached_text
            message.image_ids.extend(image_ids)
            message.withheld = withheld
    for summary in row["summaries"] or ():
        branch.summaries.add(**summary)
    for pin in row["pins"] or ():
        branch.pins.add(**pin)


def claim(row: Any) -> pb.Claim | None:
    if row is None or row["reply_id"] is None:
        return None
    fields: dict[str, Any] = dict(row, state=claim_state(row["state"]))
    return pb.Claim(create_time=fields.pop("created_at"), **fields)
