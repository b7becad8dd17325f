"""One send, up to the moment its run starts. A failure here is an HTTP error and claims nothing."""

from collections.abc import AsyncIterator
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from threadkeep.gateway.answering.answer import answer
from threadkeep.gateway.answering.budget import reserved_tokens
from threadkeep.gateway.attachments.intake import read_uploads, store_uploads
from threadkeep.gateway.context import Gateway
from threadkeep.gateway.conversations.access import open_conversation, refuse_undone_conversion
from threadkeep.gateway.errors import InvalidRequest
from threadkeep.gateway.library.context import resolve_context
from threadkeep.gateway.memory import turns
from threadkeep.gateway.memory.claims import Claim
from threadkeep.gateway.messages import Message, TextPart
from threadkeep.gateway.runs.events import Heading, MemoryStatusEvent, Start
from threadkeep.gateway.runs.follower import Follower
from threadkeep.gateway.runs.place import Place
from threadkeep.gateway.runs.run import Run
from threadkeep.gateway.runs.schemas import Question, SendRequest
from threadkeep.gateway.sync.recording import record_message


async def send(gateway: Gateway, owner_id: str, request: SendRequest) -> AsyncIterator[bytes]:
    """The stream of a new run, or of the earlier one if this reply id was sent before."""
    message = request.message
    gateway.limits.check_message(message.text)
    model = await gateway.models.resolve(request.model)
    context = await resolve_context(gateway, message.context)
    budget = turns.budget_for(model, reserved_tokens(gateway, model, context))
    uploads = message.attachments or ()

    with ExitStack() as held:
        held.enter_context(gateway.limits.runs.hold(owner_id))
        # What can be refused without the conversation is refused before it is created.
        attached = await read_uploads(gateway, uploads)
        question = turns.Question(message.id, message.parent_id, message.text, (), attached.images)
        turns.check_fits(question, budget)
        opened = await open_conversation(
            gateway,
            owner_id,
            request.conversation_id,
            text=_title_text(message),
            storage=request.storage,
            has_parent=message.parent_id is not None,
        )
        refuse_undone_conversion(opened.conversation, request.device_since)
        place = Place.of(owner_id, opened.conversation)
        if place.synced:
            await store_uploads(gateway, owner_id, place.conversation_id, uploads, attached)
        sections = (*context.sections, *attached.sections)
        question = replace(question, attached=sections, images=attached.images)
        # Again, now that all of it is known: History must not keep a question that is refused.
        turns.check_fits(question, budget, opened.custom_instructions)
        place, parent_id = await _record_question(gateway, place, message)
        begun = await turns.begin_turn(
            gateway,
            owner_id,
            place.conversation_id,
            request.reply_id,
            replace(question, parent_id=parent_id),
            model=model,
            budget=budget,
            instructions=opened.custom_instructions,
            synced=place.synced,
            use_history=bool(request.use_history),
        )
        if isinstance(begun, Claim):
            return Follower(gateway, place, begun).read()

        now = datetime.now(UTC)
        heading = Heading(message.id, parent_id, now, model.id, place.storage, place.title)
        run = Run(gateway, begun.turn, heading)
        run.log.append(Start(request.reply_id, heading))
        if begun.status:
            run.log.append(MemoryStatusEvent("memory", {"state": begun.status}))
        work = partial(answer, gateway, begun.turn, begun.prompt, context)
        gateway.runs.start(run, work, held.pop_all())
    return run.log.read(after=0)


def _title_text(message: Question) -> str:
    """A question may be only a template or a file."""
    template = [message.context.prompt.name] if message.context and message.context.prompt else []
    files = [file.name for file in message.attachments or ()]
    return message.text.strip() or " ".join(template + files)


async def _record_question(
    gateway: Gateway, place: Place, question: Question
) -> tuple[Place, str | None]:
    """History has the last word on the question's parent, and on whether the chat is synced."""
    if not place.synced:
        return place, question.parent_id
    message = Message(
        id=question.id,
        parent_id=question.parent_id,
        role="user",
        parts=[TextPart(type="text", text=question.text)],
        attachments=list(question.attachments or ()) or None,
        context=question.context,
        created_at=question.created_at or datetime.now(UTC),
    )
    recorded = await record_message(gateway, place.owner_id, place.conversation_id, message)
    if recorded.deleted:
        raise InvalidRequest("message.id: this question has been deleted.")
    return place if recorded.synced else replace(place, storage="device"), recorded.parent_id
