"""An attachment's bytes, for other devices and for pushing a conversation back."""

from typing import Annotated

from fastapi import APIRouter, Path, Request, Response

from threadkeep.gateway.attachments.files import load_file, store_file
from threadkeep.gateway.attachments.reading import image_type
from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.context import CurrentGateway
from threadkeep.gateway.conversations.access import require_conversation
from threadkeep.gateway.errors import Conflict, NotFound
from threadkeep.gateway.schema import ConversationId, Id

AttachmentId = Annotated[Id, Path(alias="attachmentId")]

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}

router = APIRouter(prefix="/api/chat/{conversationId}/attachments", tags=["attachments"])


@router.get("/{attachmentId}", response_class=Response, responses={200: {"content": _BYTES}})
async def download_attachment(
    conversation_id: ConversationId,
    attachment_id: AttachmentId,
    caller: Caller,
    gateway: CurrentGateway,
) -> Response:
    """Only raster images are served as what they are, so that no file can run as a page."""
    conversation = await require_conversation(gateway, caller.owner_id, conversation_id)
    data = None
    if conversation.storage == "synced":
        data = await load_file(gateway, caller.owner_id, conversation_id, attachment_id)
    if data is None:
        raise NotFound("No such attachment.")
    if media_type := image_type(data):
        return Response(data, media_type=media_type)
    return Response(data, 200, {"Content-Disposition": "attachment"}, "application/octet-stream")


@router.put("/{attachmentId}", status_code=204, openapi_extra={"requestBody": {"content": _BYTES}})
async def upload_attachment(
    conversation_id: ConversationId,
    attachment_id: AttachmentId,
    request: Request,
    caller: Caller,
    gateway: CurrentGateway,
) -> None:
    """Never replaces a stored file."""
    conversation = await require_conversation(gateway, caller.owner_id, conversation_id)
    if conversation.storage != "synced":
        raise Conflict("The server keeps no files of a device-only conversation.")
    await store_file(gateway, caller.owner_id, conversation_id, attachment_id, await request.body())
