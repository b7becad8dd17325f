"""Hydration from the model's memory, and the Memory panel."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated
from uuid import uuid4

from fastapi import APIRouter, FastAPI, Path, Query

from threadkeep.gateway.answering.budget import reserved_tokens
from threadkeep.gateway.auth.dependencies import Caller
from threadkeep.gateway.context import CurrentGateway, Gateway, gateway_of
from threadkeep.gateway.conversations.access import require_conversation
from threadkeep.gateway.conversations.preferences import read_instructions
from threadkeep.gateway.memory import schemas, views
from threadkeep.gateway.memory.budget import Budget
from threadkeep.gateway.memory.rebuild import rebuild_branch
from threadkeep.gateway.memory.settings import MemorySettings
from threadkeep.gateway.memory.summaries import Summariser
from threadkeep.gateway.memory.thread import Thread
from threadkeep.gateway.memory.turns import budget_for
from threadkeep.gateway.schema import ConversationId, Id
from threadkeep.protos.threadstate.v1 import threadstate_pb2 as pb

HYDRATION_WINDOW = pb.Window(max_messages=50, max_bytes=128 * 1024)
CONFIRMATION_WINDOW = pb.Window(max_messages=1)

PinId = Annotated[Id, Path(alias="pinId")]


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway = gateway_of(app)
    gateway.memory_settings = MemorySettings.load()
    gateway.summariser = Summariser()
    yield


router = APIRouter(prefix="/api/chat", tags=["memory"], lifespan=_lifespan)


@router.get("/thread")
async def get_thread(
    gateway: CurrentGateway,
    caller: Caller,
    conversation_id: Annotated[Id, Query(alias="conversationId")],
    confirm_only: Annotated[bool, Query(alias="confirmOnly")] = False,
) -> schemas.Thread:
    """What the model remembers of the branch written to last. `confirmOnly` leaves out all text."""
    conversation = await require_conversation(gateway, caller.owner_id, conversation_id)
    response = await Thread(gateway, caller.owner_id, conversation_id).read(
        None, CONFIRMATION_WINDOW if confirm_only else HYDRATION_WINDOW
    )
    restored = bool(response.branch.messages or response.branch.pins)
    if confirm_only:
        response.ClearField("branch")
    return schemas.Thread(
        conversation_id=conversation_id,
        storage=conversation.storage,
        restored=restored,
        running_reply_id=response.running_reply_id or None,
        messages=views.recent_messages(response),
        summary_preview=views.summary_preview(response.branch),
        pinned_decisions=[pin.text for pin in response.branch.pins],
    )


@router.get("/{conversationId}/memory")
async def get_memory(
    gateway: CurrentGateway,
    caller: Caller,
    conversation_id: ConversationId,
    leaf_id: Annotated[Id | None, Query(alias="leafId")] = None,
    model: str | None = None,
) -> schemas.Memory:
    """What the model will be given with a question sent under `leafId`."""
    conversation = await require_conversation(gateway, caller.owner_id, conversation_id)
    budget = await _budget(gateway, model)
    window = budget.window()
    window.max_messages -= 1  # the coming question's place
    response = await Thread(gateway, caller.owner_id, conversation_id).read(leaf_id, window)
    instructions = await read_instructions(gateway, caller.owner_id)
    synced = conversation.storage == "synced"
    return views.memory_of(response.branch, instructions, budget, synced=synced)


@router.post("/{conversationId}/memory/rebuild", status_code=204)
async def rebuild_memory(
    gateway: CurrentGateway, caller: Caller, conversation_id: ConversationId, body: schemas.Rebuild
) -> None:
    """Refill a branch from History now, as a send would. A device chat has nothing there."""
    conversation = await require_conversation(gateway, caller.owner_id, conversation_id)
    if conversation.storage == "synced":
        thread = Thread(gateway, caller.owner_id, conversation_id)
        budget = await _budget(gateway, body.model)
        await rebuild_branch(thread, body.leaf_id, budget, consent=bool(body.use_history))


@router.post("/{conversationId}/memory/pins", status_code=201)
async def create_pin(
    gateway: CurrentGateway, caller: Caller, conversation_id: ConversationId, body: schemas.NewPin
) -> schemas.CreatedPin:
    await require_conversation(gateway, caller.owner_id, conversation_id)
    pin_id = body.id or str(uuid4())
    request = pb.CreatePinRequest(
        owner_id=caller.owner_id, conversation_id=conversation_id, pin_id=pin_id, text=body.text
    )
    if body.leaf_id:
        request.leaf_id = body.leaf_id
    await gateway.threadstate.CreatePin(request)
    return schemas.CreatedPin(id=pin_id)


@router.patch("/{conversationId}/memory/pins/{pinId}", status_code=204)
async def edit_pin(
    gateway: CurrentGateway,
    caller: Caller,
    conversation_id: ConversationId,
    pin_id: PinId,
    body: schemas.PinEdit,
) -> None:
    """A pin that the model made becomes the owner's, and then applies on every branch."""
    await require_conversation(gateway, caller.owner_id, conversation_id)
    await gateway.threadstate.UpdatePin(
        pb.UpdatePinRequest(
            owner_id=caller.owner_id, conversation_id=conversation_id, pin_id=pin_id, text=body.text
        )
    )


@router.delete("/{conversationId}/memory/pins/{pinId}", status_code=204)
async def delete_pin(
    gateway: CurrentGateway, caller: Caller, conversation_id: ConversationId, pin_id: PinId
) -> None:
    await require_conversation(gateway, caller.owner_id, conversation_id)
    await gateway.threadstate.DeletePin(
        pb.DeletePinRequest(
            owner_id=caller.owner_id, conversation_id=conversation_id, pin_id=pin_id
        )
    )


async def _budget(gateway: Gateway, model_id: str | None) -> Budget:
    model = await gateway.models.resolve(model_id)
    return budget_for(model, reserved_tokens(gateway, model, None))
