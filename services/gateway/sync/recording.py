"""What a send needs from History: to record its messages, and to read some back."""

from dataclasses import dataclass

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.errors import Conflict
from threadkeep.gateway.hints.publish import publish_hint
from threadkeep.gateway.messages import Message
from threadkeep.gateway.sync.storage import finish_if_sealed
from threadkeep.gateway.sync.stored import from_stored, history_of, to_stored
from threadkeep.protos.history.v1 import history_pb2 as pb


@dataclass(frozen=True)
class Recorded:
    #: The nearest live ancestor, if the parent that was named has been deleted.
    parent_id: str | None
    #: Nothing was stored: the message, or the question that it answers, has been deleted.
    deleted: bool = False
    #: False if the conversation has just become device-only, and so nothing was stored.
    synced: bool = True


async def record_message(
    gateway: Gateway, owner_id: str, conversation_id: str, message: Message
) -> Recorded:
    """Safe to repeat. Raises Conflict if History does not know the parent."""
    request = pb.RecordMessageRequest(
        owner_id=owner_id, conversation_id=conversation_id, message=to_stored(message)
    )
    try:
        response = await history_of(gateway).RecordMessage(request)
    except Conflict as error:
        await finish_if_sealed(gateway, owner_id, conversation_id, error)
        return Recorded(message.parent_id, synced=False)
    publish_hint(gateway, owner_id, conversation_id, response.cursor)
    return Recorded(response.parent_id or None, deleted=response.deleted)


async def read_message(
    gateway: Gateway, owner_id: str, conversation_id: str, message_id: str
) -> Message | None:
    request = pb.BatchGetMessagesRequest(
        owner_id=owner_id, conversation_id=conversation_id, message_ids=[message_id]
    )
    try:
        response = await history_of(gateway).BatchGetMessages(request)
    except Conflict as error:
        await finish_if_sealed(gateway, owner_id, conversation_id, error)
        return None
    return next((from_stored(found) for found in response.messages if found.content), None)


async def read_branch_text(
    gateway: Gateway,
    owner_id: str,
    conversation_id: str,
    leaf_id: str,
    max_messages: int,
    max_bytes: int,
) -> list[Message]:
    """The end of a branch, oldest first, with text and artifacts. Empty for an unknown leaf.

    A message with an `origin` holds text that the gateway did not record. The one that crosses
    `max_bytes` is still returned.
    """
    response = await history_of(gateway).ReadBranch(
        pb.ReadBranchRequest(
            owner_id=owner_id,
            conversation_id=conversation_id,
            leaf_id=leaf_id,
            limit=max_messages,
            view=pb.MESSAGE_VIEW_TEXT,
        )
    )
    newest_first: list[Message] = []
    size = 0
    for stored in reversed(response.messages):
        newest_first.append(message := from_stored(stored))
        texts = (message.text, *(artifact.text for artifact in message.artifacts or ()))
        size += sum(len(text.encode()) for text in texts)
        if size >= max_bytes:
            break
    return newest_first[::-1]
