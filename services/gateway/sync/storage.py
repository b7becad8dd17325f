"""Converts a conversation between `synced` and `device`.

History's seal is the commit point, and the Registry's `storage` follows it. If a gateway dies
between the two, the next call that meets the seal finishes the job.
"""

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.metadata import update_conversation
from threadkeep.gateway.errors import Conflict
from threadkeep.gateway.messages import Storage
from threadkeep.gateway.sync.stored import history_of
from threadkeep.protos.history.v1 import history_pb2 as pb

SEALED = "CONVERSATION_SEALED"


async def make_device_only(
    gateway: Gateway, owner_id: str, conversation_id: str, pulled: pb.Cursor
) -> None:
    await history_of(gateway).SealConversation(
        pb.SealConversationRequest(
            owner_id=owner_id, conversation_id=conversation_id, expected=pulled
        )
    )
    await _follow_seal(gateway, owner_id, conversation_id)


async def make_synced(gateway: Gateway, owner_id: str, conversation_id: str) -> None:
    """History starts empty, and the browser then pushes its copy."""
    await history_of(gateway).UnsealConversation(
        pb.UnsealConversationRequest(owner_id=owner_id, conversation_id=conversation_id)
    )
    await _follow_seal(gateway, owner_id, conversation_id)


async def finish_if_sealed(
    gateway: Gateway, owner_id: str, conversation_id: str, error: Conflict
) -> None:
    """Return if `error` means that the conversation is now device-only, and raise it if not."""
    if error.reason != SEALED or await _follow_seal(gateway, owner_id, conversation_id) != "device":
        raise error


async def _follow_seal(gateway: Gateway, owner_id: str, conversation_id: str) -> Storage:
    """Reads again after each write, so that a slow write cannot undo a later conversion."""
    question = pb.GetConversationRequest(owner_id=owner_id, conversation_id=conversation_id)
    written = None
    while True:
        sealed = (await history_of(gateway).GetConversation(question)).sealed
        storage: Storage = "device" if sealed else "synced"
        if storage == written:
            return storage
        await update_conversation(gateway, owner_id, conversation_id, storage=storage)
        written = storage
