"""The events of a stored reply, for a reader who came after its stream was gone."""

import asyncio
import time
from collections.abc import Iterator

from threadkeep.gateway.context import Gateway
from threadkeep.gateway.memory.claims import Claim, find_claim
from threadkeep.gateway.messages import Message, ReasoningPart, TextPart, ToolPart
from threadkeep.gateway.runs import events
from threadkeep.gateway.runs.events import Event, Heading
from threadkeep.gateway.runs.place import Place
from threadkeep.gateway.sync.recording import read_message, record_message

POLL_SECONDS = 0.25


async def stored_reply(gateway: Gateway, place: Place, claim: Claim) -> Message | None:
    """A completed reply: whole from History, or else as the text that ThreadState holds.

    History gets a reply just after ThreadState does. If it still lacks this one when that call
    would have timed out, the reply's gateway died in between, and it is recorded here.
    """
    if not place.synced:
        return _remembered(claim)
    conversation = (gateway, place.owner_id, place.conversation_id)
    deadline = time.monotonic() + gateway.settings.rpc_timeout_seconds + POLL_SECONDS
    while not (recorded := await read_message(*conversation, claim.reply_id)):
        remembered = _remembered(await find_claim(*conversation, claim.reply_id))
        if remembered is None:
            return None
        if time.monotonic() > deadline:
            await record_message(*conversation, remembered)
            return remembered
        await asyncio.sleep(POLL_SECONDS)
    return recorded


def _remembered(claim: Claim | None) -> Message | None:
    if claim is None or claim.text is None:
        return None
    return Message(
        id=claim.reply_id,
        parent_id=claim.question_id,
        role="assistant",
        parts=[TextPart(type="text", text=claim.text)],
        created_at=claim.created_at,
        model=claim.model_id,
    )


def replay(reply: Message, heading: Heading) -> Iterator[Event]:
    yield events.Start(reply.id, heading)
    for position, part in enumerate(reply.parts):
        part_id = str(position)
        match part:
            case TextPart():
                yield events.TextStart(part_id)
                yield events.TextDelta(part_id, part.text)
                yield events.TextEnd(part_id)
            case ReasoningPart():
                yield events.ReasoningStart(part_id)
                yield events.ReasoningDelta(part_id, part.text)
                yield events.ReasoningEnd(part_id)
            case ToolPart():
                yield events.ToolInputAvailable(part.tool_call_id, part.tool_name, part.input)
                yield _tool_output(part)
            case _:
                yield events.part_event(part)
    for artifact in reply.artifacts or ():
        about = artifact.model_dump(exclude={"id", "text"}, exclude_none=True)
        yield events.ArtifactEvent(artifact.id, about | {"status": "streaming"})
        yield events.ArtifactDelta(events.ArtifactAppend(artifact.id, artifact.text))
        yield events.ArtifactEvent(artifact.id, about | {"status": "completed"})
    yield events.finish_event(reply.usage)


def _tool_output(part: ToolPart) -> Event:
    if part.outcome == "denied":
        return events.ToolOutputDenied(part.tool_call_id)
    if part.outcome == "error":
        return events.ToolOutputError(part.tool_call_id, str(part.output))
    return events.ToolOutputAvailable(part.tool_call_id, part.output)
