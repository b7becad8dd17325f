"""The list, a conversation's metadata, deletion and preferences."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Annotated

from fastapi import APIRouter, FastAPI, Query, Request, Response
from starlette.requests import HTTPConnection

from threadkeep.gateway.auth.admission import admit
from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.context import CurrentGateway, gateway_of
from threadkeep.gateway.conversations import deletion, metadata, schemas
from threadkeep.gateway.conversations.access import require_conversation
from threadkeep.gateway.conversations.listing import read_list
from threadkeep.gateway.conversations.preferences import read_instructions, write_instructions
from threadkeep.gateway.conversations.settings import ConversationSettings
from threadkeep.gateway.conversations.sweep import sweep_forever
from threadkeep.gateway.errors import ApiError, ConversationDeleted, InvalidRequest
from threadkeep.gateway.schema import ConversationId
from threadkeep.protos.registry.v1 import registry_pb2 as pb


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway = gateway_of(app)
    gateway.conversation_settings = ConversationSettings.load()
    gateway.tasks.spawn(sweep_forever(gateway))
    yield


router = APIRouter(prefix="/api", tags=["conversations"], lifespan=_lifespan)


def install(app: FastAPI) -> None:
    @app.exception_handler(ConversationDeleted)
    async def finish_deletion(connection: HTTPConnection, error: ConversationDeleted) -> Response:
        """Whoever meets a tombstone finishes the job, or else leaves it to the sweep."""
        with suppress(ApiError):
            await deletion.erase(gateway_of(connection.app), error.owner_id, error.conversation_id)
        return error.response()


@router.get("/chat/conversations")
async def list_conversations(
    query: Annotated[schemas.ListQuery, Query()],
    request: Request,
    response: Response,
    gateway: CurrentGateway,
) -> schemas.ConversationList:
    """A page of conversations, and the changes after `since`. Issues and renews the cookie."""
    return await read_list(gateway, await admit(gateway, request, response), query)


@router.delete("/chat/conversations")
async def delete_conversation(
    query: Annotated[schemas.DeleteQuery, Query()],
    caller: Caller,
    gateway: CurrentGateway,
    body: schemas.DeleteBody | None = None,
) -> schemas.ConversationList:
    """Deletes a conversation everywhere, and returns the new list. Repeating it is safe."""
    conversation_id = (body and body.conversation_id) or query.conversation_id
    if not conversation_id:
        raise InvalidRequest("conversationId: Field required")
    await deletion.delete_conversation(gateway, caller.owner_id, conversation_id)
    return await read_list(gateway, caller, query)


@router.post("/chat/conversations")
async def create_conversation(
    body: schemas.NewConversation, caller: Caller, gateway: CurrentGateway
) -> schemas.Conversation:
    """Creates a conversation without a send, to recover or copy one. Repeating it is safe."""
    conversation, _ = await metadata.create_conversation(
        gateway,
        caller.owner_id,
        body.conversation_id,
        title=body.title,
        storage=body.storage,
        created_at=body.created_at,
    )
    return conversation


@router.get("/chat/conversations/{conversationId}")
async def get_conversation(
    conversation_id: ConversationId, caller: Caller, gateway: CurrentGateway
) -> schemas.Conversation:
    return await require_conversation(gateway, caller.owner_id, conversation_id)


@router.patch("/chat/conversations/{conversationId}")
async def update_conversation(
    conversation_id: ConversationId,
    body: schemas.ConversationChanges,
    caller: Caller,
    gateway: CurrentGateway,
) -> schemas.Conversation:
    """Renames, pins or unpins a conversation."""
    return await metadata.update_conversation(
        gateway, caller.owner_id, conversation_id, title=body.title, pinned=body.pinned
    )


@router.post("/chat/conversations/{conversationId}/select", status_code=204)
async def select_conversation(
    conversation_id: ConversationId, caller: Caller, gateway: CurrentGateway
) -> None:
    """Records the conversation that `/` opens."""
    await gateway.registry.SelectConversation(
        pb.SelectConversationRequest(owner_id=caller.owner_id, conversation_id=conversation_id)
    )


@router.get("/preferences")
async def get_preferences(caller: Caller, gateway: CurrentGateway) -> schemas.Preferences:
    text = await read_instructions(gateway, caller.owner_id)
    return schemas.Preferences(custom_instructions=text)


@router.put("/preferences")
async def put_preferences(
    body: schemas.Preferences, caller: Caller, gateway: CurrentGateway
) -> schemas.Preferences:
    await write_instructions(gateway, caller.owner_id, body.custom_instructions)
    return body
