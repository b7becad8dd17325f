"""Carries the owner's edits, Keeps and deletions into the model's memory."""

from collections.abc import Sequence
from typing import NamedTuple

from threadkeep.gateway.context import Gateway
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb


class MemoryChange(NamedTuple):
    message_id: str
    #: The message's new text, or None to delete it.
    text: str | None
    #: With the client's id, a repeat of this change cannot undo a later edit.
    change_id: str = ""


async def apply_changes(
    gateway: Gateway, owner_id: str, conversation_id: str, changes: Sequence[MemoryChange]
) -> None:
    """Safe to repeat. Text is taken in only for a held message or a stopped reply."""
    if not changes:
        return
    await gateway.threadstate.ApplyChanges(
        pb.ApplyChangesRequest(
            owner_id=owner_id,
            conversation_id=conversation_id,
            changes=[
                pb.Change(id=change.change_id, message_id=change.message_id, text=change.text)
                for change in changes
            ],
        )
    )
