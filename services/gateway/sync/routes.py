"""Push and pull, the first screen of a new device, and the choice of storage."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.context import CurrentGateway
from threadkeep.gateway.conversations.access import refuse_undone_conversion, require_conversation
from threadkeep.gateway.errors import Conflict, InvalidRequest
from threadkeep.gateway.schema import ConversationId
from threadkeep.gateway.sync import schemas
from threadkeep.gateway.sync.changes import check_changes
from threadkeep.gateway.sync.exchange import exchange
from threadkeep.gateway.sync.replies import newest_messages_reply, sync_reply
from threadkeep.gateway.sync.storage import finish_if_sealed, make_device_only, make_synced
from threadkeep.gateway.sync.stored import history_of
from threadkeep.protos.history.v1 import history_pb2 as pb

router = APIRouter(prefix="/api/chat", tags=["sync"])


@router.post("/sync", response_model=schemas.SyncResponse)
async def sync(request: schemas.SyncRequest, caller: Caller, gateway: CurrentGateway) -> Response:
    """Pushes changes and pulls one page. A device-only chat's changes reach only its memory."""
    conversation = await require_conversation(gateway, caller.owner_id, request.conversation_id)
    refuse_undone_conversion(conversation, request.device_since)
    changes, refusals = check_changes(request.pending_local_changes, gateway.limits)
    outcome = await exchange(gateway, caller.owner_id, request, changes, conversation.storage)
    outcome.conflicts += refusals
    if outcome.storage != conversation.storage:
        conversation = await require_conversation(gateway, caller.owner_id, conversation.id)
    return sync_reply(outcome, conversation.converted_at)


@router.get("/{conversationId}/messages", response_model=schemas.NewestMessages)
async def newest_messages(
    conversation_id: ConversationId,
    caller: Caller,
    gateway: CurrentGateway,
    limit: Annotated[int, Query(ge=1, le=schemas.MAX_PAGE_SIZE)] = 120,
) -> Response:
    """What a new device paints while it pulls the rest. Empty for a device-only chat."""
    conversation = await require_conversation(gateway, caller.owner_id, conversation_id)
    branch = pb.ReadBranchResponse()
    if conversation.storage == "synced":
        request = pb.ReadBranchRequest(
            owner_id=caller.owner_id, conversation_id=conversation_id, limit=limit
        )
        try:
            branch = await history_of(gateway).ReadBranch(request)
        except Conflict as error:
            await finish_if_sealed(gateway, caller.owner_id, conversation_id, error)
    return newest_messages_reply(branch)


@router.post("/{conversationId}/storage")
async def convert_storage(
    conversation_id: ConversationId,
    request: schemas.StorageRequest,
    caller: Caller,
    gateway: CurrentGateway,
) -> schemas.StorageResponse:
    """`device` removes the server's transcript. After `synced`, the browser pushes its copy."""
    storage = (await require_conversation(gateway, caller.owner_id, conversation_id)).storage
    if request.storage == "synced":
        await make_synced(gateway, caller.owner_id, conversation_id)
    elif storage == "synced":
        if request.expected_cursor is None:
            raise InvalidRequest("expectedCursor: needed to convert to device")
        pulled = pb.Cursor(value=request.expected_cursor, tag=request.cursor_tag or "")
        await make_device_only(gateway, caller.owner_id, conversation_id, pulled)
    converted = await require_conversation(gateway, caller.owner_id, conversation_id)
    return schemas.StorageResponse(storage=converted.storage, converted_at=converted.converted_at)
