"""Sending a message, and following, stopping or deciding on its reply."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Annotated

from fastapi import APIRouter, FastAPI, Header, Query, Response
from fastapi.responses import StreamingResponse

from threadkeep.gateway.auth.dependencies import Caller, StreamingCaller
from threadkeep.gateway.context import CurrentGateway, Gateway, gateway_of
from threadkeep.gateway.conversations.access import require_conversation
from threadkeep.gateway.errors import NotFound
from threadkeep.gateway.memory.claims import find_claim, request_stop
from threadkeep.gateway.runs.follower import Follower
from threadkeep.gateway.runs.keys import ReplyKey
from threadkeep.gateway.runs.pauses import decide
from threadkeep.gateway.runs.place import Place
from threadkeep.gateway.runs.schemas import DecisionRequest, SendRequest, StopRequest
from threadkeep.gateway.runs.send import send
from threadkeep.gateway.runs.supervisor import RunSettings, Supervisor
from threadkeep.gateway.schema import ConversationId, Id

_STREAM_HEADERS = {
    "Cache-Control": "no-store, no-transform",
    # With its default settings, nginx would hold the events back.
    "X-Accel-Buffering": "no",
    "X-Vercel-AI-UI-Message-Stream": "v1",
}


class EventStream(StreamingResponse):
    media_type = "text/event-stream"


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    gateway = gateway_of(app)
    gateway.runs = Supervisor(gateway, RunSettings.load())
    async with gateway.runs.running():
        yield


router = APIRouter(tags=["replies"], lifespan=_lifespan)


@router.post("/api/chat", response_class=EventStream)
async def send_message(
    gateway: CurrentGateway, caller: StreamingCaller, body: SendRequest
) -> Response:
    """Ask a question and stream its reply, which goes on if the connection drops."""
    return EventStream(await send(gateway, caller.owner_id, body), headers=_STREAM_HEADERS)


@router.get(
    "/api/chat/{conversationId}/stream",
    response_class=EventStream,
    responses={204: {"description": "There is no such reply, or none is running."}},
)
async def follow_reply(
    gateway: CurrentGateway,
    caller: StreamingCaller,
    conversation_id: ConversationId,
    reply_id: Annotated[Id | None, Query(alias="replyId")] = None,
    follow: Annotated[bool, Query(description="False: send what there is, and close.")] = True,
    last_event_id: Annotated[int, Header(ge=0, lt=2**31)] = 0,
) -> Response:
    """The events of that reply, or of the running one, from its start or after `Last-Event-ID`."""
    place = await _place(gateway, caller.owner_id, conversation_id)
    claim = await find_claim(gateway, caller.owner_id, conversation_id, reply_id)
    if claim is None:
        return Response(status_code=204)
    follower = Follower(gateway, place, claim, last_event_id)
    return EventStream(follower.read(follow=follow), headers=_STREAM_HEADERS)


@router.post("/api/chat/{conversationId}/stop", status_code=204)
async def stop_reply(
    gateway: CurrentGateway, caller: Caller, conversation_id: ConversationId, body: StopRequest
) -> None:
    """Cancel the model's request. The stream ends with `abort`, unless it had just ended."""
    await require_conversation(gateway, caller.owner_id, conversation_id)
    # The bus is quick and needs no ThreadState. The claim is certain and needs no Redis.
    gateway.bus.publish(ReplyKey(conversation_id, body.reply_id).stop_topic)
    if not await request_stop(gateway, caller.owner_id, conversation_id, body.reply_id):
        raise NotFound("No such reply.")


@router.post("/api/chat/{conversationId}/decision", status_code=204)
async def decide_on_reply(
    gateway: CurrentGateway, caller: Caller, conversation_id: ConversationId, body: DecisionRequest
) -> None:
    """Approve or deny what a paused reply waits for. Its stream then goes on."""
    await decide(gateway, await _place(gateway, caller.owner_id, conversation_id), body)


async def _place(gateway: Gateway, owner_id: str, conversation_id: str) -> Place:
    return Place.of(owner_id, await require_conversation(gateway, owner_id, conversation_id))
